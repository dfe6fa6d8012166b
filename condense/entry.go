// Package condense decides what to keep and how to say it. It is pure: no disk, no network, no clock.
// It has no locks, and each call works on its own state.
// All sizes are o200k_base tokens as package chat counts them; callers scale for their provider.
package condense

import (
	"encoding/json"
	"slices"

	"condenser/condense/ledger"
	"condenser/internal/chat"
)

// Entry is a message of a history, with the handle by which it can be read again.
// A handle is "m" and a number. Numbers rise along a history, and skip where it branched.
type Entry = ledger.Message

// Narrative is what a model, or the user, wrote of a history. A Chapter's bounds are indexes of the Request's History.
type (
	Narrative = ledger.Narrative
	Chapter   = ledger.Chapter
)

// Layer is the result of a condensation: applied to a history, it gives the context.
type Layer struct {
	// Cut is the index of the first message kept. Text stands for all before it but the leading system messages.
	Cut  int    `json:"cut"`
	Text string `json:"text"`
	// Carried goes before Text: the provider's state items, the host's instructions and the live request's attachments.
	Carried []json.RawMessage `json:"carried,omitempty"`
	// Standing gives, by handle, the index in Carried of each message that the host keeps rewriting. Its newest version belongs there.
	Standing map[string]int `json:"standing,omitempty"`
	// Instructions is the size of the instructions among them.
	Instructions int `json:"instructions,omitempty"`
	// Unseen names the messages that were cut before the model saw them.
	Unseen string `json:"unseen,omitempty"`
	// PartsReasoning says that the first calls kept may follow from reasoning that is folded.
	PartsReasoning bool `json:"partsReasoning,omitempty"`
	// Narrative is the part of Text that a summarizer wrote, the builtin included.
	Narrative string `json:"narrative,omitempty"`
	// Trims holds the kept messages that had to be shrunk, by handle.
	Trims map[string]json.RawMessage `json:"trims,omitempty"`
}

// Context applies the layer to the kept messages, and returns what follows the leading system messages.
// Signed thinking is dropped from the entries that stale reports.
func (l Layer) Context(format chat.Editor, kept []Entry, stale func(i int) bool) []*chat.Message {
	messages := slices.Grow(l.carried(format), len(kept)+1)
	if l.Text != "" {
		messages = append(messages, format.UserText(l.Text))
	}
	lacksReasoning := l.PartsReasoning
	for i, entry := range kept {
		message := l.trimmed(format, entry)
		lacksReasoning = lacksReasoning && !message.BoundsReasoning()
		if lacksReasoning {
			message = format.FreeOfReasoning(message)
		}
		if stale(i) {
			message = format.WithoutSignedThinking(message)
		}
		messages = append(messages, message)
	}
	return format.Mend(messages)
}

func (l Layer) carried(format chat.Editor) (messages []*chat.Message) {
	for _, raw := range l.Carried {
		if message, err := format.Restore(raw); err == nil {
			messages = append(messages, message)
		}
	}
	return messages
}

// trimmed returns a kept message as the layer has shrunk it, or else as it came.
func (l Layer) trimmed(format chat.Editor, entry Entry) *chat.Message {
	if raw, ok := l.Trims[entry.Handle]; ok {
		if message, err := format.Restore(raw); err == nil {
			return message
		}
	}
	return entry.Message
}
