package condense

import (
	"slices"

	"condenser/condense/excerpt"
	"condenser/condense/ledger"
	"condenser/internal/chat"
)

// This file words a task for a session that has none of its messages.

// Handover is the condensed message for all of a history, without what was only for its own host.
// It is within the Budget, or within the Ceiling if the pins need that, and has at most so many UTF-16 characters.
func Handover(request Request, characters int) string {
	request.History = slices.Clone(request.History)
	for at, entry := range request.History {
		request.History[at].Message = entry.HandedOver()
	}
	p := newPlanner(request)
	p.record = ledger.Read(p.History, p.start)
	scope := p.scope(tail{cut: len(p.History)})
	scope.IsHandover = true
	room := min(p.Ceiling, max(p.Budget, p.record.Least(scope)+p.Budget/2))
	if p.record.Least(scope) > room {
		scope.Pins = p.shortPins(room / 2)
	}
	return p.writeWithin(scope, room, characters)
}

// shortPins words the pins in equal shares of a room that is too small for them. Each says where the whole is.
func (p *planner) shortPins(room int) (texts []string) {
	share := room / max(len(p.Pins), 1)
	for _, pin := range p.Pins {
		if pin.Note != "" {
			texts = append(texts, ledger.PinnedNote(pin.Handle, pin.Author, excerpt.Shrink(pin.Note, share, pin.Handle)))
		}
	}
	for _, at := range keysBefore(len(p.History), p.pinned) {
		entry := p.History[at]
		part := chat.Part{Author: entry.Author(), Text: excerpt.Shrink(entry.Plain(), share, entry.Handle)}
		if slices.ContainsFunc(entry.Parts, func(other chat.Part) bool { return other.Author != part.Author }) {
			part.Author = chat.Tool
		}
		texts = append(texts, ledger.PinnedMessage(Entry{Message: &chat.Message{Parts: []chat.Part{part}}, Handle: entry.Handle}, false))
	}
	return texts
}

// Handoff wraps a Handover for the human to paste into any chat. Its reader has no way to the originals.
func Handoff(record string) string {
	return excerpt.TagHandoff.Open() + "\nWhat follows is the record of an earlier chat. Labels such as m12 name its messages, which you can't look up.\n\n" +
		record + "\n" + excerpt.TagHandoff.Close() + "\n"
}
