package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"condenser/internal/llm/llmtest"
)

const (
	handedPin  = "Invoices go to the Plover office."
	handedPlan = "My plan:\n1. Read the reports.\n2. Add up the kestrel column.\n3. Write the totals down.\nShall I follow this plan?"
	handedRule = "Yes, go ahead. Never round the totals."
	goOn       = "Go on."
)

// handed is what the next agent must know, and leftBehind what Claude Code told its model about itself.
var (
	handed     = []string{firstRequest, "Never round the totals.", handedPin, "Add up the kestrel column."}
	leftBehind = []string{"Claude Code", "Haiku", "haiku", "mcp__plugin_condenser", "ToolSearch", "system-reminder"}
)

// beginInClaudeCode returns the export of a task with a rule, a pin and a plan.
func beginInClaudeCode(t *testing.T, isEnabled bool) string {
	h := haikuHost()
	h.command = haiku().command
	m := h.newMachine(t, isEnabled)
	m.alone = false
	r := &reader{machine: m, batches: []int{0, 1, 1, 1}}
	m.writeReports(3)
	m.startProvider(func(request llmtest.Request) llmtest.Reply {
		reply := r.respond(request)
		if isTurn(request) && len(r.taken()) == 1 {
			reply.Text = handedPlan
		}
		return reply
	})
	if isEnabled {
		h.enable(m)
	}
	m.converse(h.command, firstRequest, handedRule)
	m.condenser("pin", m.onlyTask(), "--note", handedPin)
	m.condenser("pin", m.onlyTask()+"/m1")
	return m.condenser("export", m.onlyTask())
}

// heir is another machine, which has that task as "earlier".
func (h pluginHost) heir(t *testing.T, export string) *machine {
	m := h.newMachine(t, true)
	m.write(m.temp, "earlier.json", export)
	m.condenser("import", "--task", "earlier", filepath.Join(m.temp, "earlier.json"))
	return m
}

func (m *machine) expectHanded(turn llmtest.Request) {
	m.t.Helper()
	m.expect(fmt.Sprint("request ", turn.Number), turn.System+turn.Text, handed...)
	for _, unwanted := range leftBehind {
		if strings.Contains(condensedIn(turn), unwanted) {
			m.t.Errorf("request %d has %q:\n%s", turn.Number, unwanted, condensedIn(turn))
		}
	}
}

func TestATaskIsHandedOver(t *testing.T) {
	needs(t, haiku())
	followed, served := beginInClaudeCode(t, true), beginInClaudeCode(t, false)
	inCodex := codexHost().compactingAt(lowLimit)
	onScreen := func(h pluginHost, command, quit string) pluginHost {
		h.command, h.typed, h.screen = words(command), nil, &screen{quit: quit}
		return h
	}
	for name, story := range map[string]struct {
		pluginHost
		play func(pluginHost, *testing.T, string)
	}{
		"to Codex by its command": {inCodex, pluginHost.outlastsTwoCondensations},
		"to Claude Code":          {haikuHost(), pluginHost.takesItByCommand},
		"to pi":                   {onScreen(piHost(), "pi --model anthropic/claude-haiku-4-5", "/quit"), pluginHost.takesItOnScreen},
		"to opencode":             {onScreen(opencodeHost(), "opencode", "/exit"), pluginHost.takesItOnScreen},
	} {
		t.Run(name, func(t *testing.T) {
			needs(t, story.agent)
			story.play(story.pluginHost, t, followed)
		})
	}
	t.Run("to Codex under run", func(t *testing.T) {
		needs(t, codex)
		h := inCodex
		h.command = words("THE_BINARY run --from earlier -- codex exec")
		h.outlastsTwoCondensations(t, served)
	})
}

// outlastsTwoCondensations ends with a search for a fact that only the first agent has read.
func (h pluginHost) outlastsTwoCondensations(t *testing.T, export string) {
	const reports = 10
	m := h.heir(t, export)
	m.model = &model{correct: func() {}, beforeEnding: func() {}}
	m.writeReports(reports + 2)
	for number := 3; number < reports+3; number++ {
		m.model.steps = append(m.model.steps, fixedStep(h.tools.read(filepath.Join(m.project, reportName(number))), ""))
	}
	m.model.steps = append(m.model.steps, step{call: h.tools.recall})
	m.startProvider(m.model.respond)
	command, prompt := slices.Clone(h.command), goOn
	if command[0] == "THE_BINARY" {
		command[0] = m.command().Path
	} else {
		h.enable(m)
		prompt = "condenser from earlier"
	}
	m.converse(command, prompt)
	turns, condensations := m.model.taken(), 0
	for i, turn := range turns {
		m.expectHanded(turn)
		if i > 0 && condensedIn(turn) != condensedIn(turns[i-1]) {
			condensations++
			m.expect("the live request", between(condensedIn(turn), "<live_request", "</live_request>"), "Never round the totals.")
		}
	}
	if len(turns) != reports+2 || condensations < 2 {
		t.Fatalf("there were %d turns and %d condensations", len(turns), condensations)
	}
	m.expect("the first request", condensedIn(turns[0]), finished, "condenser_search")
	m.expect("the last request", turns[len(turns)-1].Text, fact)
}

// takesItByCommand is for an agent that reads its user's lines from stdin.
func (h pluginHost) takesItByCommand(t *testing.T, export string) {
	r := h.heir(t, export).newReader([]int{0, 2, 2, 0})
	h.enable(r.machine)
	r.converse(h.command, "/condenser from earlier", goOn, "Read on.", "/compact", nextRequest)
	r.checkToldOnce()
	r.expect("the request after /compact", condensedIn(r.lastTurn()), "was done in an earlier session")
}

func (h pluginHost) takesItOnScreen(t *testing.T, export string) {
	r := h.heir(t, export).newReader(nil)
	h.enable(r.machine)
	screen := r.openTerminal(h.command)
	screen.waitUntil("its start", func() bool { return strings.Contains(strings.ToLower(screen.shown()), "haiku") })
	screen.enter("/condenser from earlier")
	screen.waitFor("Carrying on earlier")
	screen.enter(goOn)
	screen.waitFor(finished)
	screen.enter(nextRequest)
	screen.waitUntil("the second request", func() bool { return len(r.taken()) == 2 })
	screen.quit()
	r.checkToldOnce()
}

func (r *reader) checkToldOnce() {
	for _, turn := range r.taken() {
		r.expectHanded(turn)
		if count := strings.Count(turn.System+turn.Text, handedPin); count != 1 {
			r.t.Errorf("request %d has the pin %d times", turn.Number, count)
		}
	}
	if len(r.taken()) < 2 {
		r.t.Errorf("there were %d turns", len(r.taken()))
	}
}
