package report

import (
	"fmt"
	"slices"
	"strings"

	"condenser/internal/agent"
	"condenser/session/archive"
	"condenser/session/budget"
)

// This file words what is shown inside an agent.

const meterCells = 10

// Hosted is what a plugin acts on.
type Hosted struct {
	Meter string     `json:"meter"`
	Due   budget.Due `json:"due,omitempty"`
	// These two are as in archive.Hosting.
	AddsOnly   bool `json:"addsOnly,omitempty"`
	OnlyByHand bool `json:"onlyByHand,omitempty"`
	// Undo says what to do in the place of an undo.
	Undo string `json:"undo"`
}

// Gauge shows how full the window is.
func (s Status) Gauge() string {
	full := min(meterCells, (s.Tokens*meterCells+s.Window/2)/s.Window)
	bar := strings.Repeat("█", full) + strings.Repeat("░", meterCells-full)
	return fmt.Sprintf("%s %d%% %s/%s", bar, s.Tokens*100/s.Window, Short(s.Tokens), Short(s.Window))
}

// Outlook says in a few words what comes next, or what keeps the task from being condensed as usual. It may be empty.
func (s Status) Outlook() string {
	switch {
	case s.Paused:
		return "paused"
	case !s.AutoCondenseContext:
		return "off"
	case s.Held:
		return "held after an undo"
	case s.Summarizing:
		return "summarizing"
	case s.Hosted != nil && s.Hosted.OnlyByHand:
		return "condenses only on /compact"
	case s.Condensation != nil, s.Hosted != nil && s.Hosted.AddsOnly:
		return ""
	}
	return "condenses at " + Short(s.CondenseAt)
}

// Change says what the condensation did to the size.
func (c Condensation) Change() string {
	verb := "condensed"
	switch c.Method {
	case archive.MethodTruncation:
		verb = "truncated"
	case archive.MethodAgent:
		verb = "compacted"
	case archive.MethodHandover:
		verb = "handed over"
	}
	return fmt.Sprintf("%s %s → %s", verb, Short(c.TokensBefore), Short(c.TokensAfter))
}

// Meter is the status in one line: the gauge, the last condensation, and then the remarks that are not empty.
// age, if given, follows the condensation.
func (s Status) Meter(age string, remarks ...string) string {
	parts := []string{s.Gauge()}
	if s.Condensation != nil {
		parts = append(parts, strings.TrimSpace(s.Condensation.Change()+" "+age))
	}
	return strings.Join(slices.DeleteFunc(append(parts, remarks...), func(part string) bool { return part == "" }), " · ")
}

// UndoAdvice says what works in the place of an undo, in an agent that holds the condensed context itself.
func UndoAdvice(name string) string {
	advice := name + " holds the condensed context itself, so Condenser can't undo it. To get a message back, search for it and pin it."
	if command := agent.RewindCommand(name); command != "" {
		advice += " To get all of them back, go back to before the condensation with " + command + "."
	}
	return advice
}

// RewindAdvice is UndoAdvice for a rewind.
func RewindAdvice(name string) string {
	return name + " keeps this task's history itself: go back there, and the task will follow"
}

// Text is the status in a few lines.
func (s Status) Text() string {
	lines := []string{s.Gauge()}
	if s.Hosted != nil {
		lines[0] = s.Hosted.Meter
	}
	if c := s.Condensation; c != nil {
		lines = append(lines, c.Sentence())
	}
	lines = append(lines, strings.TrimSpace("Condensing: "+s.Policy()+". "+s.Lowered), "Settings: "+s.SettingsLine()+".")
	if s.Hosted == nil || !s.Hosted.AddsOnly {
		lines = append(lines, fmt.Sprintf("Summarizer: %s. Calls so far: %d, cost %s.", s.Summarizer, s.Cost.Count, Dollars(s.Cost.Dollars)))
	}
	if s.Net.Verdict != VerdictEven {
		lines = append(lines, "Net: "+s.Net.Text)
	}
	lines = append(lines, fmt.Sprintf("Archive: %d messages in task %s.", s.Length, s.TaskID))
	return strings.TrimSpace(strings.Join(lines, "\n") + "\n" + s.PinList())
}

// PinList has a line for each pin.
func (s Status) PinList() string {
	var lines []string
	for _, pin := range s.Pins {
		lines = append(lines, "Pin "+pin.Handle+": "+pin.Preview+pin.Remarks())
	}
	return strings.Join(lines, "\n")
}
