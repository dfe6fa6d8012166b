package e2e

import (
	"bufio"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

// This file plays a story twice, alone and under `condenser run`, at the model's real window and with no flag of Condenser's.

const (
	// recallToolsRoom bounds what Condenser may add to a request that it has not condensed.
	recallToolsRoom = 600
	// noise allows for the random names of folders and sessions, which agents quote.
	noise = 300
)

// compare has play tell a story on two machines, and return the turns that count. Play fails if the agent doesn't finish.
//
// The recall tools are in every request under Condenser, so their size is allowed for: it is the difference between the first requests.
func compare(t *testing.T, a agent, play func(*machine) []llmtest.Request) {
	var played [2][]llmtest.Request
	var first [2]int
	for i, name := range []string{"alone", "with Condenser"} {
		if !t.Run(name, func(t *testing.T) {
			m := newBareMachine(t, a)
			m.alone, m.realWindow, m.startsInPackage = i == 0, true, false
			played[i] = play(m)
			first[i] = played[i][0].Tokens
		}) {
			return
		}
	}
	if played[0] == nil || played[1] == nil {
		t.Skip("only one of the two was asked for")
	}
	alone, condensed, tools := peak(played[0]), peak(played[1]), max(first[1]-first[0], 0)
	t.Logf("%s, window %d: the peak is %d alone, and %d with Condenser, whose tools take %d", played[0][0].Model, a.window, alone, condensed, tools)
	if tools > recallToolsRoom || condensed > alone+tools+noise {
		t.Error("the context is larger with Condenser")
	}
}

// converse starts the agent, and types each prompt when the turn before has ended. One that takes no typing gets a single prompt as an argument.
// It returns the stderr, which Condenser shares, and leaves the lines of stdout that name Condenser in m.printed.
func (m *machine) converse(agentCommand []string, prompts ...string) string {
	m.t.Helper()
	command := m.runCommand(agentCommand)
	var stderr strings.Builder
	command.Stderr = &stderr
	if m.typed != nil {
		m.stdin, _ = command.StdinPipe()
	} else {
		command.Args = append(command.Args, prompts[0])
	}
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		m.t.Fatal(err)
	}
	m.enter(prompts[0], false)
	var lastLine string
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		if lastLine = lines.Text(); strings.Contains(lastLine, "Condenser") {
			m.printed += lastLine + "\n"
		}
		if !endsTurn(lastLine) {
			continue
		}
		if len(prompts) == 1 {
			m.hangUp()
			continue
		}
		prompts = prompts[1:]
		m.enter(prompts[0], false)
	}
	err := command.Wait()
	m.write(m.t.ArtifactDir(), "stderr.txt", stderr.String())
	// To overflow is how some agents learn that they must compact. Alone, Claude Code also has its thinking refused after that, and goes on.
	faults := slices.DeleteFunc(m.provider.Rejections(), func(reason string) bool { return strings.HasPrefix(reason, "overflow") })
	if err != nil || (len(faults) > 0 && !m.alone) {
		m.t.Fatalf("it ended with %v and %s, after the rejections %q:\n%s", err, lastLine[:min(len(lastLine), 300)], faults, tail(stderr.String()))
	}
	return stderr.String()
}

// endsTurn knows the events of Claude Code and pi. pi also ends a turn at an overflow, and then takes it up again.
func endsTurn(line string) bool {
	event := gjson.Get(line, "type").Str
	return event == "result" || (event == "agent_end" && strings.Contains(line, finished))
}

func (m *machine) newReader(batches []int) *reader {
	r := &reader{machine: m, batches: batches}
	m.startProvider(r.respond)
	m.writeReports(sum(batches))
	return r
}

// checkFinished returns the turns, the last of which must have the last report.
func (r *reader) checkFinished(said string) []llmtest.Request {
	r.t.Helper()
	turns := r.taken()
	if len(turns) <= len(r.batches) {
		r.t.Fatalf("it stopped after %d turns of %d:\n%s", len(turns), len(r.batches)+1, tail(said))
	}
	r.expect("the last request", turns[len(turns)-1].Text, endOf(sum(r.batches)))
	return turns
}

// readAll is the plain story, which must be long enough to need a shorter history.
func (r *reader) readAll() []llmtest.Request {
	r.t.Helper()
	turns := r.checkFinished(r.converse(r.agent.command, firstRequest))
	if !wasShortened(turns) {
		r.t.Fatalf("the history was never shortened, and reached %d tokens", peak(turns))
	}
	return turns
}

// at is the agent with another command, which has it use a model of that real window.
func (a agent) at(window int, command string) agent {
	a.window, a.command = window, words(command)
	return a
}

// with is the agent with a change to its configuration.
func (a agent) with(usual, changed string) agent {
	a.files = maps.Clone(a.files)
	for name, text := range a.files {
		a.files[name] = strings.ReplaceAll(text, usual, changed)
	}
	return a
}

func TestNoWorseThanAlone(t *testing.T) {
	t.Parallel()
	opus := claudeCode("Claude Code", "")
	opus.window = 1_000_000
	withUsualReply := copilot
	withUsualReply.env = slices.DeleteFunc(slices.Clone(copilot.env), func(variable string) bool { return strings.Contains(variable, "MAX_OUTPUT") })
	// Those whose usual model would need a story of a million tokens get a smaller one.
	for _, c := range []struct {
		agent
		reports int
		// countsOwnHistory says that it compacts in the end, whatever it is told.
		countsOwnHistory bool
	}{
		{agent: opus, reports: 60},
		{agent: codex.at(1_050_000, "codex exec --skip-git-repo-check"), reports: 46},
		{agent: gemini.at(1<<20, "gemini --yolo -p"), reports: 24},
		{agent: opencodeKin("opencode", "opencode").at(200_000, "opencode run -m anthropic/claude-haiku-4-5"), reports: 30},
		{agent: pi.at(200_000, "pi --model anthropic/claude-haiku-4-5 --mode rpc"), reports: 40},
		{agent: cline.at(200_000, "cline").with(`"gpt-5.4"`, `"o3", "contextWindow": 200000`), reports: 30},
		{agent: opencodeKin("Kilo", "kilo").at(200_000, "kilo run -m anthropic/claude-haiku-4-5"), reports: 30},
		{agent: qwen.at(1_000_000, "qwen --yolo -p"), reports: 40},
		{agent: withUsualReply.at(200_000, "copilot --allow-all -p"), reports: 30, countsOwnHistory: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			needs(t, c.agent)
			compare(t, c.agent, func(m *machine) []llmtest.Request {
				turns := m.newReader(oneByOne(c.reports)).readAll()
				if !m.alone && !c.countsOwnHistory {
					m.checkNoOwnCompaction()
				}
				return turns
			})
		})
	}
}
