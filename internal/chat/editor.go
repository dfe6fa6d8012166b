package chat

import (
	"encoding/json"
	"strings"
)

// CondensedTag opens a condensed message. One that comes back in a history is not the human's.
const CondensedTag = "<condensed_history>"

// MemoryTag opens what a new task is told of its project, and RecallTag the passages that are added to a turn.
const MemoryTag, RecallTag = "<project_memory>", "<recalled_history>"

// HistoryStart is the user message that is put before a history that lacks one.
const HistoryStart = "[The conversation starts with the assistant.]"

// Editor builds and changes the messages of one format, for callers that know no format. wire.Format is one.
type Editor interface {
	// Restore reads a message that has been read before.
	Restore(raw json.RawMessage) (*Message, error)
	UserText(text string) *Message
	// UserImages makes a user message of a label and pictures.
	UserImages(label string, images []Image) *Message
	// WithText returns a user message with more words at its end.
	WithText(m *Message, text string) *Message
	// Rewrite returns the edited message, or m itself when nothing changed.
	Rewrite(m *Message, how Rewrite) *Message
	WithoutSignedThinking(m *Message) *Message
	// FreeOfReasoning returns a call that is valid without the reasoning that led to it.
	FreeOfReasoning(m *Message) *Message
	// State returns the messages that carry on the provider's state items among folded messages. They go first in a context.
	State(folded []*Message) []*Message
	// Mend returns messages that a provider accepts.
	Mend(messages []*Message) []*Message
}

// Rewrite says how to make a message smaller. Its structure, ids and reasoning stay as they are.
type Rewrite struct {
	// Text is given each string of words and returns it or a shorter one. The kind is Text, Call (one argument)
	// or Result. A string that mixes authors is given as the human's if any of it is.
	Text func(kind Kind, author Author, text string) string
	// Attachment, unless empty, replaces each picture and document.
	Attachment string
	// Spare, if set, is asked about each attachment in turn, and keeps those for which it reports true.
	Spare func() bool
}

// IsCondensed reports whether a message is a condensed message of ours.
func (m *Message) IsCondensed() bool {
	return m.Role == User && len(m.Blocks) > 0 && strings.HasPrefix(m.Blocks[0].Text, CondensedTag)
}
