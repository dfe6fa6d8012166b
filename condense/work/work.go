// Package work follows what an agent's calls did, and says what is so at the end: the files changed, the lasting effects,
// the refusals, what still runs and what still fails. It is pure, and has no locks.
// Every text that it returns is redacted, and every wording is escaped for a condensed message.
package work

import (
	"condenser/condense/action"
	"condenser/internal/chat"
)

// Place is a message of a history: its index, and its handle.
type Place struct {
	At     int
	Handle string
}

// Call is a call with what came of it.
type Call struct {
	Part   chat.Part
	Action action.Action
	// Outcome is nil if the call got no result. Answered is then the same as Made.
	Outcome        *chat.Outcome
	Made, Answered Place
}

// Kind is the list in which a line stands.
type Kind uint8

const (
	// Changed is a file, once, with what was done to it.
	Changed Kind = iota
	// Effect is a call that must not be made twice.
	Effect
	// Refused is a call that was refused or interrupted, and not made since.
	Refused
	// State is the mode, the folder, a job that still runs or a call that awaits approval.
	State
	// Check is the last run of a piece of work, such as a build or the tests, with how it ended.
	Check
	// Todo is an item of the todo list.
	Todo
	Kinds
)

// Line is one item of a list.
type Line struct {
	// At is the index of its last message. A list is shown in that order; for a todo it is the place in the list.
	At int
	// Wordings say it at ever greater length. Each is whole by itself, and starts with "- ".
	Wordings []string
	// Minor marks what is shown only with room to spare, such as a todo that is done.
	Minor bool
}

// List is the lines of one kind, the most needed first, under their heading.
type List struct {
	Heading string
	Lines   []Line
}

// SeenKind is what sort of text the agent saw.
type SeenKind uint8

const (
	// Report is another agent's.
	Report SeenKind = iota
	// Written is the lines of an edit that still stand.
	Written
	// Output is of a command or tool that did work, and Looked of one that only looked around.
	Output
	Looked
)

// Seen is a text from which the builtin narrative may quote.
type Seen struct {
	Kind SeenKind
	At   int
	// Lead says where the text is from, as "m12 `go test ./...` → exit 1" or "m7 edit of cart.go" do.
	Lead string
	Text string
}

// Log takes a history's calls in order. Its zero value is empty.
type Log struct{}

// Add notes a call.
func (l *Log) Add(call Call) {}

// AddNotice notes the host's news of a job, or its word on the edits that the reply before it wrote out.
// It reports whether the log tells of that news, so that it needs no line of its own.
func (l *Log) AddNotice(at Place, notice chat.Notice, reply *chat.Message) bool { return false }

// Lists says what is so at the end of the history, as far as it rests on messages for which isGone holds.
// It is called several times for one log, and changes nothing.
func (l *Log) Lists(isGone func(at int) bool) [Kinds]List { return [Kinds]List{} }

// Seen returns, in order, the texts that still hold. It leaves out an edit that was undone, a run that a later one
// outdates, a search that found nothing, a file that was only read, and the host's chores.
func (l *Log) Seen() []Seen { return nil }

// Brief writes the folder that most paths share as "…/", and Root returns that folder, or "" if none is worth it.
// Wordings and leads are brief already.
func (l *Log) Brief(text string) string { return text }

// Root is the folder for which "…/" stands.
func (l *Log) Root() string { return "" }

// ChangedUnder reports whether the agent changed a file under a folder.
func (l *Log) ChangedUnder(folder string) bool { return false }
