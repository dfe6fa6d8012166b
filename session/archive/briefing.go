package archive

import "slices"

// A briefing is what a new task was told of its project. It opens the context until the first condensation.

// longestOpening is more messages than an agent makes up as examples.
const longestOpening = 20

// IsNew reports whether a task is still before its first request. Some agents open with made-up exchanges, but none of those uses a tool.
func (s *Snapshot) IsNew() bool {
	isResult := func(number int) bool { return s.Node(number).Results != nil }
	return s.head.Served == nil && s.head.Active == 0 && s.Length() <= longestOpening && !slices.ContainsFunc(s.branch, isResult)
}

// Briefing returns the briefing while the context still opens with it, or else "".
func (s *Snapshot) Briefing() string {
	if s.head.Active != 0 {
		return ""
	}
	return s.head.Briefing
}

// Brief gives a task its briefing.
func (c *Change) Brief(text string) { c.next.head.Briefing, c.isStale = text, true }
