package archive

import (
	"slices"

	"condenser/condense"
)

// Additions lists every text that was ever added to the task's messages, the oldest first.
func (s *Snapshot) Additions() []Addition { return s.shownAdditions }

// Handle names the passage's message, with its task if that is another.
func (p Passage) Handle() string {
	if p.Task != "" {
		return p.Task + "/" + Handle(p.Node)
	}
	return Handle(p.Node)
}

// Add stores an addition, which takes the place of any that was there.
func (c *Change) Add(addition Addition) {
	s := c.next
	s.additions, c.isStale = append(s.additions, addition), true
	s.head.AdditionCount++
}

// AdditionAt is the newest addition in a message under a condensation, or the newest ahead of the turn that follows it.
func (s *Snapshot) AdditionAt(node, condensation int, ahead bool) *Addition {
	for i := range slices.Backward(s.shownAdditions) {
		if a := &s.shownAdditions[i]; a.Node == node && a.Condensation == condensation && (a.Prompt != "") == ahead {
			return a
		}
	}
	return nil
}

// WordsFor is the node after the agent's compaction for which the context has the human's earlier words, or 0.
func (s *Snapshot) WordsFor() int {
	for _, a := range slices.Backward(s.shownAdditions) {
		if a.WordsFor != 0 && a.Condensation == s.head.Active && s.Holds(a.WordsFor) {
			return a.WordsFor
		}
	}
	return 0
}

func (s *Snapshot) showsAddition() bool {
	return slices.ContainsFunc(s.shownAdditions, func(a Addition) bool { return a.Condensation == s.head.Active && a.Text != "" && s.Holds(a.Node) })
}

// withAdditions takes entries that end in a node's message, and puts in what was added to that or ahead of the turn after it.
func (s *Snapshot) withAdditions(entries []condense.Entry, number int, isCut bool, condensation int) []condense.Entry {
	own := len(entries) - 1
	for _, ahead := range []bool{false, true} {
		switch a := s.AdditionAt(number, condensation, ahead); {
		case a == nil || a.Text == "":
		case ahead || isCut:
			// The layer puts its shorter text in the place of a message that is cut, and of all that we add to it.
			entries = append(entries, condense.Entry{Message: s.builder.UserText(a.Text)})
		default:
			entries[own].Message = s.builder.WithText(entries[own].Message, a.Text)
		}
	}
	return entries
}
