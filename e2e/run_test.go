package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

func TestRealAgents(t *testing.T) {
	t.Parallel()
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			needs(t, a)
			newMachine(t, a).worksThroughThreeWindows()
		})
	}
}

// needs runs a test beside the others if CONDENSER_AGENTS lists the agent's command, and else skips it.
func needs(t *testing.T, a agent) {
	if !isListed(a) {
		t.Skip("run it with make e2e-agents, or make e2e-agents-newest")
	}
	if _, err := exec.LookPath(a.command[0]); err != nil {
		t.Fatal(err)
	}
	t.Parallel()
}

func isListed(a agent) bool {
	return slices.Contains(words(os.Getenv("CONDENSER_AGENTS")), a.command[0])
}

func (m *machine) start() (stderr string) {
	if m.screen != nil {
		return m.runOnScreen(m.agent.command, firstRequest)
	}
	return m.run(m.agent.command, firstRequest, m.typed != nil)
}

func (m *machine) resumeCommand() []string {
	command := slices.Clone(m.resume)
	sessions, _ := os.ReadDir(filepath.Join(m.home, m.sessions))
	if at := slices.Index(command, "THE_SESSION"); at >= 0 && len(sessions) > 0 {
		command[at] = sessions[0].Name()
	}
	return command
}

func (m *machine) worksThroughThreeWindows() {
	said := m.start()
	turns := m.model.taken()
	if len(turns) <= max(len(m.model.steps), reportsFor(m.window)) {
		m.t.Fatalf("it stopped after %d turns:\n%s", len(turns), tail(said))
	}
	last := turns[len(turns)-1]
	m.checkResults(turns)
	m.checkPrefixes(turns, strings.Count(said, "Context condensed")+strings.Count(said, "summary has arrived"))
	m.checkKept(last, firstRequest, condensedTag)
	if len(m.model.steps) > 0 {
		m.checkLedger(last)
	}
	m.expect("the closing lines", said, "condensations", "Net: ", "the agent's own compaction", "Resume with: condenser run")
	m.checkNoOwnCompaction()

	m.checkResuming()
	m.checkOneTask()
	m.checkConfigurationIsUnchanged()
	m.checkNothingIsLeftRunning()
	m.t.Logf("%s, window %d: %d turns, %s condensations", last.Model, m.window, len(turns), gjson.Get(m.condenser("stats", "--json"), "condensations"))
}

func (m *machine) checkResuming() {
	before := len(m.model.taken())
	if m.screen != nil && m.screen.resumes {
		m.resumeOnScreen(m.resumeCommand(), nextRequest)
	} else {
		m.run(m.resumeCommand(), nextRequest, false)
	}
	resumed := m.model.taken()[before:]
	if len(resumed) == 0 {
		m.t.Fatal("the resumed agent called no model")
	}
	m.checkKept(resumed[0], nextRequest, finished)
	if !m.resumesWithoutRequest {
		m.expect("the resumed request", resumed[0].Text, firstRequest)
	}
	if !m.resumesWithoutOutput {
		m.expect("the resumed request", resumed[0].Text, condensedTag)
		m.checkNoOwnCompaction()
	}
}

func (m *machine) expect(where, text string, wanted ...string) {
	m.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			m.t.Errorf("%s: %q is missing from …%s", where, want, text[max(0, len(text)-300):])
		}
	}
}

// checkResults sees that the model was shown each result, and that recall brought back what had been folded.
func (m *machine) checkResults(turns []llmtest.Request) {
	steps := m.model.steps
	for i, step := range steps {
		if !strings.Contains(turns[i+1].Text, step.shows) {
			m.t.Fatalf("request %d lacks %q, and ends with:\n%s", turns[i+1].Number, step.shows, tail(turns[i+1].Text))
		}
	}
	if len(steps) == 0 {
		return
	}
	beforeRecall := turns[len(steps)-1]
	if strings.Contains(beforeRecall.Text, fact) {
		m.t.Error("the fact was never folded, so recall was not put to the test")
	}
	if m.isCorrected() && !strings.Contains(condensedIn(beforeRecall), correction) {
		m.t.Error("the correction was not quoted when it was folded, or didn't come in mid-turn")
	}
}

// between returns what follows start, up to end.
func between(text, start, end string) string {
	_, after, _ := strings.Cut(text, start)
	inside, _, _ := strings.Cut(after, end)
	return inside
}

const condensedTag = "<condensed_history"

// condensedIn also looks among the instructions, since Codex gives what a hook adds the developer's role.
func condensedIn(request llmtest.Request) string {
	return between(request.Text+request.System, condensedTag, "</condensed_history>")
}

func (m *machine) checkPrefixes(turns []llmtest.Request, announced int) {
	breaks := 0
	for i, turn := range turns[1:] {
		before := turns[i]
		switch {
		case condensedIn(turn) != condensedIn(before):
			breaks++
		case !m.extends(turn, before):
			m.t.Errorf("request %d doesn't extend request %d, and no condensation came between them", turn.Number, before.Number)
		}
	}
	if breaks < 3 || breaks > announced {
		m.t.Errorf("the context was condensed %d times, and %d were announced", breaks, announced)
	}
}

func (m *machine) extends(turn, before llmtest.Request) bool {
	return strings.HasPrefix(turn.Text, before.Text) && strings.HasPrefix(turn.System, before.System)
}

func (m *machine) checkKept(request llmtest.Request, wanted ...string) {
	wanted = append(wanted, projectRule)
	if m.nested {
		wanted = append(wanted, nestedRule)
	}
	if m.isCorrected() {
		wanted = append(wanted, correction)
	}
	for _, want := range wanted {
		if !strings.Contains(request.System+request.Text, want) {
			m.t.Errorf("request %d lacks %q", request.Number, want)
		}
	}
}

// section returns the list under a heading of the ledger.
func section(request llmtest.Request, heading string) string {
	_, after, _ := strings.Cut(condensedIn(request), "\n"+heading)
	var list strings.Builder
	for _, line := range strings.Split(after, "\n")[1:] {
		if !strings.HasPrefix(line, "- ") {
			break
		}
		list.WriteString(line + "\n")
	}
	return list.String()
}

// checkLedger holds the ledger against the disk.
func (m *machine) checkLedger(last llmtest.Request) {
	written, _ := os.ReadFile(filepath.Join(m.project, writtenFile))
	locked, _ := os.ReadFile(filepath.Join(m.project, lockedFile))
	if len(written) == 0 || string(locked) != "locked\n" {
		m.t.Fatalf("the agent left %q in %s and %q in %s", written, writtenFile, locked, lockedFile)
	}
	changed, refused := section(last, "Files changed"), section(last, "Calls that were refused")
	if !strings.Contains(changed, writtenFile) || strings.Count(changed, "\n") != 1 {
		m.t.Errorf("only %s was changed, and the ledger says:\n%s", writtenFile, changed)
	}
	if strings.Contains(refused, refusedCommand) != m.refuses || strings.Count(refused, "\n") > 1 {
		m.t.Errorf("whether %q was refused is %t, and the ledger lists as refused:\n%s", refusedCommand, m.refuses, refused)
	}
}

func (m *machine) checkOneTask() {
	if tasks := gjson.Get(m.condenser("tasks", "--json"), "tasks.#.title").Array(); len(tasks) != 1 {
		m.t.Errorf("the tasks are %v", tasks)
	}
}

func (m *machine) checkNoOwnCompaction() {
	status := gjson.Parse(m.condenser("status", "--json"))
	if status.Get("agentCompactions").Int() > 0 || !status.Get("autoCondenseContext").Bool() {
		m.t.Errorf("the status is %s", status.Get("@ugly").Raw)
	}
}

// checkConfigurationIsUnchanged allows for Codex, whose screen adds notes of its own.
func (m *machine) checkConfigurationIsUnchanged() {
	for name, text := range m.files {
		now, _ := os.ReadFile(filepath.Join(m.home, name))
		if kept, _, _ := strings.Cut(string(now), "\n[tui]"); kept != m.withUpstream(text) {
			m.t.Errorf("%s has become:\n%s", name, now)
		}
	}
}

// checkNoFileHoldsTheKey looks while the run's temporary files are there.
func (m *machine) checkNoFileHoldsTheKey() {
	scratch, _ := filepath.Glob(filepath.Join(m.temp, "cnd-*"))
	if len(scratch) != 1 {
		m.t.Errorf("the run's temporary folders are %q", scratch)
	}
	found, _ := exec.Command("grep", slices.Concat([]string{"-rlF", "--devices=skip", key, m.dataDir(), m.project}, scratch)...).Output()
	if len(found) > 0 {
		m.t.Errorf("the key is in:\n%s", found)
	}
}

// checkNothingIsLeftRunning looks for a daemon that would go on with the run's settings, after its gateway has ended.
func (m *machine) checkNothingIsLeftRunning() {
	deadline := time.Now().Add(patience)
	for left := m.processesInProject(); len(left) > 0; left = m.processesInProject() {
		if time.Now().After(deadline) {
			m.t.Fatalf("these outlived the run: %v", left)
		}
		time.Sleep(glance)
	}
}

func (m *machine) processesInProject() []string {
	folders, _ := filepath.Glob("/proc/[0-9]*/cwd")
	return slices.DeleteFunc(folders, func(link string) bool {
		folder, _ := os.Readlink(link)
		return !strings.HasPrefix(folder, m.project)
	})
}
