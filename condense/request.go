package condense

import (
	"errors"

	"condenser/internal/chat"
)

var (
	// ErrNothingToGain is returned when the context is within its budget and could not be made usefully smaller.
	ErrNothingToGain = errors.New("nothing to gain: the context is already small")
	// ErrPinsTooLarge is returned when the pins alone exceed the ceiling.
	ErrPinsTooLarge = errors.New("the pins do not fit")
	// ErrNoRoom is returned when the ceiling has no room even for a line that names what was left out.
	ErrNoRoom = errors.New("no room is left for the conversation")
)

// Pin is text that survives word for word.
type Pin struct {
	// Handle names a message of the history, or a note ("p1").
	Handle string
	// Note is the text of a note, and empty for a message.
	Note string
	// Author is whose words a note has, if they are not the human's.
	Author chat.Author
}

// Request asks for a Layer. Its sizes leave out the system prompt, the tools and the leading system messages.
type Request struct {
	Format chat.Editor
	// History is the task's whole past, as it came.
	History []Entry
	// Past holds the handles of what the agent's own compaction has taken out of its history. They lie before Previous.Cut.
	// The host has sent again what it wants of their instructions and state.
	Past map[string]bool
	// Restless holds the handles of the messages that the host keeps rewriting. They go on whole, and are no part of the ledger.
	Restless map[string]bool
	// Unsettled is how many of the last messages the host will write anew. They count as having just arrived.
	Unsettled int
	// KeepTyped says that the host knows the human's turns and its rule files by their blocks, which then go on unmerged.
	KeepTyped bool
	// TextOnly says that the host keeps its own context, and takes only text and whole messages from us.
	// HostRestores says that it gives its instructions again by itself.
	TextOnly, HostRestores bool
	// Previous is the layer in force, or the zero Layer. The new cut is never before its cut.
	Previous Layer
	// Current is the size of the context under Previous.
	Current int
	// Budget is the size to come down to. Ceiling, at least as large, is used only for what should not be cut:
	// pins, instructions, and a last exchange that is too large without cutting the human's words or with CompressTools off.
	Budget, Ceiling int
	// Spare is how far the Budget was lowered only to save money. What the agent must follow may take that back.
	Spare int
	// Limit is the most that the provider takes, where the context is about to be sent, and else zero.
	// What has just arrived stays whole up to it.
	Limit int
	// PreserveRecent is how many messages to keep word for word, while they fit.
	PreserveRecent int
	CompressTools  bool
	// DropThinking says that the kept messages will lose their signed thinking, which then takes no room.
	DropThinking bool
	Pins         []Pin
	// Narrative is a model's account, or the user's. The builtin covers what is folded and in none of its chapters.
	Narrative Narrative
	// Dropped holds the lines that the user has dropped from earlier condensed messages.
	Dropped []string
	// Focus is what the user wants kept above all.
	Focus string
	// RecallHint tells the agent how to reach the originals. It is empty if the agent has no way.
	RecallHint string
}
