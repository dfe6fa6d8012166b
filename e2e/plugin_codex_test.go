package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"condenser/internal/llm/llmtest"
)

const (
	// codexWindow is the one that Codex gives its default model.
	codexWindow = 272_000
	// lowLimit has it compact after a few reports.
	lowLimit = 32_000
)

func codexHost() pluginHost {
	a := codexWithPlugins.at(codexWindow, "codex exec")
	a.screen, a.nested = nil, false
	return pluginHost{agent: a, batch: 3, skillFile: ".agents/skills/tally/SKILL.md", addsOnly: true, afterEnabling: trustCodexHooks}
}

// compactingAt is Codex with a limit that its user has lowered.
func (h pluginHost) compactingAt(tokens int) pluginHost {
	h.agent = h.with("approval_policy", fmt.Sprintf("model_auto_compact_token_limit = %d\napproval_policy", tokens))
	return h
}

const codexReview = "trust Condenser's hooks on the review screen"

// trustCodexHooks answers the review screen, if doctor says that one is due.
func trustCodexHooks(m *machine) {
	if !strings.Contains(m.condenser("doctor"), codexReview) {
		return
	}
	user := &machine{agent: m.agent, t: m.t, home: m.home, project: m.project, temp: m.temp, provider: m.provider, upstream: m.upstream, alone: true}
	t := user.openTerminal([]string{"codex"})
	t.waitFor("2. Trust all and continue")
	// Codex throws away keys that come just as the screen appears.
	t.waitUntil("the choice to trust them", func() bool {
		t.tmux("send-keys", "2")
		time.Sleep(glance)
		return strings.Contains(t.shown(), "› 2. Trust all")
	})
	t.tmux("send-keys", "Enter")
	t.waitFor("Ask Codex")
	t.enter(codex.screen.quit)
	t.waitUntil("its end", func() bool { return !t.isOpen() })
}

func TestCodexWithThePlugin(t *testing.T) {
	t.Parallel()
	h, onScreen := codexHost(), codexHost()
	onScreen.command, onScreen.screen = codex.command, codex.screen
	h.playEach(t, map[string]func(*testing.T){
		"three windows":    func(t *testing.T) { h.worksThroughThreeWindows(t, map[string]pluginHost{"on its screen": onScreen}) },
		"trust":            h.tellsWhenTrustIsNeeded,
		"a sub-agent":      h.compactingAt(lowLimit).keepsTheLedgerFromASubagent,
		"a low limit":      h.compactingAt(lowLimit).leavesRoomToWork,
		"disable":          h.leavesNoTrace,
		"under run":        h.condensesOnceUnderRun,
		"a missing binary": func(t *testing.T) { h.outlivesItsSidecar(t) },
	})
}

func (h pluginHost) tellsWhenTrustIsNeeded(t *testing.T) {
	m := newAwkwardMachine(t, h.agent)
	m.expect("the first enable", m.condenser("enable", "codex"), "not trusted the hooks yet", codexReview)
	trustCodexHooks(m)
	if said := m.condenser("enable", "codex"); strings.Contains(said, codexReview) {
		t.Errorf("the hooks are the same, and it said:\n%s", said)
	}
	m.converse(h.command, nextRequest)
	m.checkOneTask()
	m.expect("an enable that changes the hooks", m.condenser("enable", "codex", "--data-dir", m.dataDir()), "changed since you trusted them", codexReview)
}

// keepsTheLedgerFromASubagent has a sub-agent, which inherits nothing, read until Codex compacts it.
func (h pluginHost) keepsTheLedgerFromASubagent(t *testing.T) {
	const errand = "Look through the first reports for me."
	m := h.newMachine(t, true)
	child := &reader{machine: m, batches: oneByOne(6)}
	collaborate := func(tool string, arguments object) step {
		made := call(tool, arguments)
		made.Namespace = "collaboration"
		return fixedStep(made, "")
	}
	parent := &model{correct: func() {}, beforeEnding: func() {}, steps: []step{
		collaborate("spawn_agent", object{"task_name": "reader", "message": errand, "fork_turns": "none"}),
		collaborate("wait_agent", object{"timeout_ms": patience.Milliseconds()}),
	}}
	m.writeReports(sum(child.batches))
	m.startProvider(func(request llmtest.Request) llmtest.Reply {
		if request.Header.Get("X-Openai-Subagent") != "" {
			return child.respond(request)
		}
		return parent.respond(request)
	})
	h.enable(m)
	turns := child.checkFinished(m.converse(h.command, firstRequest))
	if !wasShortened(turns) {
		t.Fatal("the sub-agent was never compacted")
	}
	for _, turn := range turns {
		if strings.Contains(turn.Text+turn.System, firstRequest) {
			t.Fatalf("the sub-agent's request %d has its parent's:\n%s", turn.Number, condensedIn(turn))
		}
	}
	if count := m.taskCount(); count != 2 {
		t.Errorf("the two were archived as %d tasks", count)
	}
}

// leavesRoomToWork has a long request, which Codex keeps, so that to repeat it whole would soon bring the next compaction.
func (h pluginHost) leavesRoomToWork(t *testing.T) {
	var request strings.Builder
	for rule := range 600 {
		fmt.Fprintf(&request, "Always round the readings of sensor %d to %d places.\n", rule, rule%7)
	}
	compactions := func(isEnabled bool) (count int) {
		m := h.newMachine(t, isEnabled)
		r := m.newReader(oneByOne(8))
		if isEnabled {
			h.enable(m)
		}
		turns := r.checkFinished(m.converse(h.command, request.String()))
		for i, turn := range turns[1:] {
			if first := turns[0].Tokens; turn.Tokens < turns[i].Tokens && turn.Tokens > first+lowLimit/8 {
				t.Errorf("a compaction left %d tokens, and the first request had %d", turn.Tokens, first)
			}
		}
		if isCondensed(turns[len(turns)-1]) != isEnabled {
			t.Error("only the plugin should add a ledger")
		}
		for _, sent := range m.provider.Requests() {
			if wantsSummary(sent) {
				count++
			}
		}
		return count
	}
	if alone, enabled := compactions(false), compactions(true); alone == 0 || enabled > alone+1 {
		t.Errorf("Codex compacted %d times alone, and %d times with the plugin", alone, enabled)
	}
}
