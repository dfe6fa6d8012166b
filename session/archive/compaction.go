package archive

import (
	"bytes"
	"slices"

	"condenser/internal/chat"
)

// This file tells an agent's own compaction, which keeps the earlier messages in the task's past, from a rewind or an edit, which abandon them.

// replacedBy lists the nodes of the branch that a history drops, if it leaves the branch at all.
func (s *Snapshot) replacedBy(w walk) []int {
	if length, onBranch := s.LengthAt(w.tip()); onBranch {
		return s.branch[length:]
	}
	return nil
}

// resumedCompaction returns what the branch continues, if the new messages start from the same summary:
// the user has gone back to just after it.
func (c *Change) resumedCompaction(w walk) (continued int) {
	replaced := c.next.replacedBy(w)
	if len(replaced) == 0 || len(w.fresh) == 0 {
		return 0
	}
	if summary := summaryIn(w.fresh[0]); summary == "" || summary != summaryIn(c.next.present(c.tx, replaced[0])) {
		return 0
	}
	return c.next.Node(replaced[0]).Continues
}

func summaryIn(message *chat.Message) string {
	if at := slices.IndexFunc(message.Parts, chat.Part.IsSummary); at >= 0 {
		return message.Parts[at].Text
	}
	return ""
}

// rewordedCompaction returns what the branch continues, if the new messages only reword its start and keep its end in place.
func (s *Snapshot) rewordedCompaction(w walk) (continued int) {
	replaced := s.replacedBy(w)
	last := len(replaced) - 1
	if len(w.fresh) < len(replaced) || (last > 0 && !s.Matches(replaced[last], w.fresh[last])) {
		return 0
	}
	for _, number := range replaced {
		continued = max(continued, s.Node(number).Continues)
	}
	return continued
}

func (s *Snapshot) isCompaction(w walk, isKnownToBe bool) bool {
	// The new history may begin as an earlier compacted one did.
	shared := w.tip()
	for !s.Holds(shared) {
		shared = s.Node(shared).Parent
	}
	length, _ := s.LengthAt(shared)
	replaced := s.branch[length:]
	if len(w.fresh) == 0 || !slices.ContainsFunc(replaced, func(number int) bool { return s.Node(number).Role == chat.Assistant }) {
		return false
	}
	isNewSummary := func(message *chat.Message) bool {
		return message.HoldsSummary() && !slices.ContainsFunc(replaced, func(number int) bool { return s.Matches(number, message) })
	}
	return isKnownToBe || slices.ContainsFunc(w.fresh, isNewSummary) || s.keepsEnd(replaced, w.fresh)
}

// keepsEnd reports whether fresh has one of the last replaced messages, with a good part of the history gone before it.
func (s *Snapshot) keepsEnd(replaced []int, fresh []*chat.Message) bool {
	const lastMessages = 2
	leastGone := max(3, len(s.branch)/5)
	for was := max(len(replaced)-lastMessages, leastGone); was < len(replaced); was++ {
		for at, message := range fresh[:min(len(fresh), was-leastGone+1)] {
			// After a rewind the human may well type the same words again, and the model answer alike.
			isKept := message.Has(chat.Result) || (at > 0 && s.Matches(replaced[was-1], fresh[at-1]))
			if isKept && s.Matches(replaced[was], message) {
				return true
			}
		}
	}
	return false
}

// copiesOf finds the last messages up to a tip again among the nodes from firstFresh on, the last first.
func (s *Snapshot) copiesOf(tip, firstFresh int) (copies []int) {
	for copied := len(s.nodes); copied >= firstFresh && !s.Holds(tip); copied-- {
		if bytes.Equal(s.Node(copied).Identity, s.PresentNode(tip).Identity) {
			copies, tip = append(copies, copied), s.Node(tip).Parent
		} else if copies != nil {
			break
		}
	}
	return copies
}
