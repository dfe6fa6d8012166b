package session

import (
	"context"
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
)

// OutlineEntry is one message, in short.
type OutlineEntry struct {
	Handle        string      `json:"handle"`
	Author        chat.Author `json:"author"`
	Preview       string      `json:"preview"`
	Tokens        int         `json:"tokens"`
	ContextTokens int         `json:"contextTokens"`
	Pinned        bool        `json:"pinned"`
	// Abandoned marks a message that is no part of the current branch's past.
	Abandoned bool      `json:"abandoned,omitempty"`
	Recalled  *Recalled `json:"recalled,omitempty"`
}

// Outline is a whole task, in short.
type Outline struct {
	Entries       []OutlineEntry `json:"entries"`
	Condensations []Condensation `json:"condensations"`
	// Earlier is what came before the agent's own compaction, and is not in its history any more.
	Earlier []OutlineEntry `json:"earlier,omitempty"`
}

// Outline lists the messages and condensations of the current branch, or of the one that ends in a given message.
func (m *Manager) Outline(ctx context.Context, taskID, branch string) (Outline, error) {
	return viewing(ctx, m, taskID, func(t *task) (Outline, error) {
		inPast := among(slices.Clone(t.past()))
		if branch != "" {
			tip := handleNumber(branch, "m")
			if tip == 0 || tip > len(t.nodes) {
				return Outline{}, t.unknownHandle(branch, true)
			}
			t.noteDeparture()
			t.moveTo(tip)
			t.head.Active = t.recordOnReturn()
		}
		outline := Outline{Entries: []OutlineEntry{}, Condensations: t.condensations()}
		err := t.scanUntilCancelled(ctx, t.past(), func(entry condense.Entry) {
			number := handleNumber(entry.Handle, "m")
			short := OutlineEntry{
				Handle: entry.Handle, Author: entry.Author(), Preview: preview(entry), Tokens: entry.Tokens(),
				ContextTokens: t.node(number).Level, Abandoned: !inPast(number), Recalled: t.recalledFor(number),
				Pinned: slices.ContainsFunc(t.head.Pins, func(p pin) bool { return p.Node == number }),
			}
			if t.holds(number) {
				outline.Entries = append(outline.Entries, short)
			} else {
				outline.Earlier = append(outline.Earlier, short)
			}
		})
		return outline, err
	})
}
