package report

import (
	"fmt"
	"strings"

	"condenser/internal/tokens"
	"condenser/session/archive"
)

const turnMemoryOn = `projectMemory is off: set "projectMemory": true in config.json to turn it on.`

// Project is a project's memory as it stands.
type Project struct {
	Root string               `json:"root"`
	Pins []archive.ProjectPin `json:"pins"`
	// Briefing is exactly what a new task is told while ProjectMemory is on.
	Briefing      string `json:"briefing"`
	ProjectMemory bool   `json:"projectMemory"`
}

// Heading goes before the briefing.
func (p Project) Heading() string {
	switch {
	case p.Briefing == "":
		return p.Root + " has no pins, and no task to tell of."
	case !p.ProjectMemory:
		return "This is what a new task in " + p.Root + " would be told. " + turnMemoryOn
	}
	return fmt.Sprintf("A new task in %s is told the following (%d tokens).", p.Root, tokens.Count(p.Briefing))
}

// PinList says which pins there are, and who gets them.
func (p Project) PinList() string {
	if len(p.Pins) == 0 {
		return p.Root + " has no pins."
	}
	lines := []string{"Pinned to " + p.Root + ":"}
	for _, pin := range p.Pins {
		lines = append(lines, pin.Handle+": "+pin.Note+Redaction(pin.Redacted))
	}
	if !p.ProjectMemory {
		return strings.Join(append(lines, turnMemoryOn), "\n")
	}
	return strings.Join(append(lines, "A new task starts with these, and one that is under way gets them at its next condensation."), "\n")
}

// Privacy says that a task has been kept out of its project's memory, or let in.
func Privacy(taskID string, isPrivate bool, others []string) string {
	sentence := "Task " + taskID + " is shared with its project."
	if isPrivate {
		sentence = "Task " + taskID + " is private: no other task is told of it, or can recall it. It is still archived."
	}
	if len(others) > 0 {
		sentence += " The same goes for what derives from it: " + strings.Join(others, ", ") + "."
	}
	return sentence
}
