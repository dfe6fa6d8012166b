package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"condenser/internal/agent/logs"
	"condenser/session/report"
)

// color is an ANSI foreground color.
type color int

const (
	red color = 31 + iota
	green
	yellow
)

const widestBar = 50

// meter shows a replay: events on stdout, and how full the window is on stderr.
// On a terminal that is one line, redrawn; elsewhere it is a line for each tenth of the window.
type meter struct {
	events, progress io.Writer

	mu          sync.Mutex
	policy      report.Status
	turn, turns int
	lastTenth   int
}

func (m *meter) live() bool { return terminalWidth(m.progress) > 0 }

func (m *meter) begin(log *logs.Log, status report.Status, turns int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.policy, m.turns = status, turns
	fmt.Fprintf(m.events, "Replaying %s (%s, %s)\nWindow %s: %s. Summarizer: %s.\n\n",
		clip(cmp.Or(log.Title, "a conversation"), 40), log.Agent, plural(turns, "turn"),
		report.Short(status.Window), status.Policy(), oneLine(status.Summarizer))
}

func (m *meter) nextTurn() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turn++
}

func (m *meter) show(tokens int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	window := m.policy.Window
	figures := fmt.Sprintf("%4s of %s %4s", report.Short(tokens), report.Short(window), percent(tokens, window))
	if !m.live() {
		if tenth := tokens * 10 / window; tenth != m.lastTenth {
			m.lastTenth = tenth
			fmt.Fprintln(m.progress, m.label(), figures)
		}
		return
	}
	tone := green
	if tokens >= m.policy.CondenseAt {
		tone = red
	} else if tokens >= m.policy.WarnAt {
		tone = yellow
	}
	// A line that wraps can't be redrawn, so a narrow terminal gets less.
	line, width := m.label()+" "+figures, terminalWidth(m.progress)-1
	if cells := min(widestBar, width-len(line)-1); cells > 0 {
		full := min(cells, tokens*cells/window)
		line = m.label() + " " + paint(m.progress, tone, strings.Repeat("█", full)) + strings.Repeat("░", cells-full) + " " + figures
	} else {
		line = line[:min(len(line), width)]
	}
	redraw(m.progress, line)
}

func (m *meter) label() string {
	return fmt.Sprintf("turn %*d/%d ", len(fmt.Sprint(m.turns)), m.turn, m.turns)
}

func (m *meter) announce(tone color, message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	redraw(m.progress, "")
	fmt.Fprintln(m.events, m.label(), paint(m.events, tone, oneLine(message)))
}

func paint(out io.Writer, tone color, text string) string {
	if terminalWidth(out) == 0 || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", tone, text)
}
