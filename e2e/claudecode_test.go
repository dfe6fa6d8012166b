package e2e

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"condenser/internal/llm/llmtest"
)

// These are the moments at which Claude Code's own limit is nearest. It keeps both models to 200k.
// On Haiku 4.5 it compacts once the provider refuses, and on Sonnet 4.6 ahead of that.

const (
	// Claude Code's prompt and tools, with this many reports, pass 200k.
	windowOfReports = 32
	typedRule       = "Do not commit until I say so."
)

func sonnet() agent {
	a := claudeCode("Claude Code on Sonnet", " --model claude-sonnet-4-6")
	a.window, a.bindsThinking = 1_000_000, false
	return a
}

func TestClaudeCodeGoesOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name  string
		agent agent
		play  func(*machine) []llmtest.Request
	}{
		{"a burst on Haiku", haiku(), playBurst},
		{"a burst on Sonnet", sonnet(), playBurst},
		{"a slow summary", sonnet(), playSlowSummary},
		{"an undo", haiku(), playUndo},
		{"a pause", haiku(), playPause},
		{"a typed compact", haiku(), playTypedCompact},
		{"resuming a full session", haiku(), playResuming},
	} {
		t.Run(c.name, func(t *testing.T) {
			needs(t, c.agent)
			compare(t, c.agent, c.play)
		})
	}
}

// playBurst has parallel reads take the history from under all thresholds to over 177k, in one turn.
func playBurst(m *machine) []llmtest.Request {
	const before, burst, after = 14, 11, 6
	turns := m.newReader(slices.Concat(oneByOne(before), []int{burst}, oneByOne(after))).readAll()
	for report := before + 1; report <= before+burst; report++ {
		m.expect("the request after the burst", turns[before+1].Text, endOf(report))
	}
	return turns
}

func playSlowSummary(m *machine) []llmtest.Request {
	r := m.newReader(oneByOne(windowOfReports))
	r.summaryDelay = 20 * time.Second
	turns := r.readAll()
	if !m.alone {
		m.checkNoOwnCompaction()
	}
	return turns
}

func isCondensed(turn llmtest.Request) bool {
	return strings.Contains(turn.Text+turn.System, condensedTag)
}

// steer gives a command from another terminal, once, at the first turn that suits.
func (r *reader) steer(command string, suits func(llmtest.Request) bool) {
	var once sync.Once
	r.onTurn = func(turn llmtest.Request) {
		if r.alone || !suits(turn) {
			return
		}
		once.Do(func() {
			if output, err := r.machine.command(command).CombinedOutput(); err != nil {
				r.t.Errorf("condenser %s: %v\n%s", command, err, output)
			}
		})
	}
}

func playUndo(m *machine) []llmtest.Request {
	r := m.newReader(oneByOne(windowOfReports))
	r.steer("undo", isCondensed)
	turns := r.readAll()
	if undone := slices.IndexFunc(turns, isCondensed); !m.alone && (undone < 0 || isCondensed(turns[undone+1])) {
		m.t.Errorf("turn %d was the first that was condensed, and the undo didn't reach the next", undone)
	}
	return turns
}

func playPause(m *machine) []llmtest.Request {
	r := m.newReader(oneByOne(windowOfReports))
	r.steer("pause", func(llmtest.Request) bool { return true })
	turns := r.readAll()
	if peak(turns) < 180_000 {
		m.t.Errorf("the history was shortened at %d tokens, in spite of the pause", peak(turns))
	}
	return turns
}

func playTypedCompact(m *machine) []llmtest.Request {
	const before = 16
	r := m.newReader(append(oneByOne(before), 0, 1))
	said := m.converse(m.agent.command, firstRequest+" "+typedRule, "/compact", "Read one more.")
	turns := r.checkFinished(said)
	next := turns[before+1]
	if strings.Contains(next.Text, endOf(1)) {
		m.t.Fatal("the history was not compacted")
	}
	if m.alone {
		if strings.Contains(next.Text, typedRule) {
			m.t.Fatal("the agent keeps the rule by itself, so Condenser is not put to the test")
		}
		return turns
	}
	m.expect("the request after /compact", next.Text, typedRule)
	if strings.Contains(said, "by itself") {
		m.t.Errorf("a fault is reported:\n%s", said)
	}
	m.checkNoOwnCompaction()
	m.checkOneTask()
	return turns
}

// playResuming takes up a session that Claude Code has filled alone.
func playResuming(m *machine) []llmtest.Request {
	const before, after = 26, 6
	r := m.newReader(slices.Concat(oneByOne(before), []int{0}, oneByOne(after)))
	resumesAlone := m.alone
	m.alone = true
	m.converse(m.agent.command, firstRequest)
	if filled := peak(r.taken()); filled < 180_000 || wasShortened(r.taken()) {
		m.t.Fatalf("the session is not full: its peak is %d", filled)
	}
	m.alone = resumesAlone
	resumed := r.checkFinished(m.converse(append(m.agent.command, "--continue"), "Go on with the others."))[before+1:]
	m.expect("the resumed request", resumed[0].Text, firstRequest)
	return resumed
}
