package archive

import (
	"fmt"
	"slices"
)

// Past lists, in rising order, the branch's nodes, all that the agent's own compactions have replaced, and all that were inherited.
// What a rewind or an edit abandoned is not among them.
func (s *Snapshot) Past() []int {
	var compactions []int
	for _, number := range s.branch {
		if s.Node(number).Continues != 0 {
			compactions = append(compactions, number)
		}
	}
	if compactions == nil && s.head.Handovers == nil {
		return s.branch
	}
	past, seen := slices.Concat(s.branch, s.inherited()), map[int]bool{}
	isListed := func(number int) bool { return s.Holds(number) || seen[number] }
	for i := 0; i < len(compactions); i++ {
		number := s.Node(compactions[i]).Continues
		// A rewind that has abandoned what the compaction kept has withdrawn the originals too.
		for _, copied := range s.Node(compactions[i]).Copies {
			if isListed(copied) || number == 0 {
				break
			}
			number = s.Node(number).Parent
		}
		for ; !isListed(number); number = s.Node(number).Parent {
			past, seen[number] = append(past, number), true
			if s.Node(number).Continues != 0 {
				compactions = append(compactions, number)
			}
		}
	}
	slices.Sort(past)
	return past
}

// InPast returns a test for the nodes of Past.
func (s *Snapshot) InPast() func(number int) bool {
	past := s.Past()
	return func(number int) bool {
		_, found := slices.BinarySearch(past, number)
		return found
	}
}

// LastCompaction is the first node after the agent's latest compaction, unless a condensation of ours has come since. Else it is 0.
func (s *Snapshot) LastCompaction() int {
	for _, number := range slices.Backward(s.branch) {
		if active := s.Active(); active != nil && number <= active.Tip {
			break
		}
		if s.Node(number).Continues != 0 {
			return number
		}
	}
	return 0
}

// pastWithoutCopies is Past with the leading system messages first. What the agent's compaction kept is on the branch again, and is listed only there.
func (s *Snapshot) pastWithoutCopies() []int {
	past := s.Past()
	if len(past) == len(s.branch) {
		return s.branch
	}
	copied := map[int]bool{}
	for _, first := range past {
		number := s.Node(first).Continues
		for kept := 0; kept < len(s.Node(first).Copies) && number != 0; kept++ {
			copied[number], number = !s.Holds(number) && !s.IsPinned(number), s.Node(number).Parent
		}
	}
	leading := s.branch[:s.Leading()]
	rest := slices.DeleteFunc(past, func(number int) bool { return copied[number] || slices.Contains(leading, number) })
	return slices.Concat(leading, rest)
}

// Abandoned divides the nodes outside the task's past into runs, each a branch of its own, the newest first.
func (s *Snapshot) Abandoned() (runs [][]int) {
	taken := make([]bool, len(s.nodes)+1)
	taken[0] = true
	for _, number := range s.Past() {
		taken[number] = true
	}
	for tip := len(s.nodes); tip > 0; tip-- {
		var run []int
		for at := tip; !taken[at]; at = s.Node(at).Parent {
			taken[at], run = true, append(run, at)
		}
		if len(run) > 0 {
			slices.Reverse(run)
			runs = append(runs, run)
		}
	}
	return runs
}

// Depths is the history's length at each node, by number.
func (s *Snapshot) Depths() []int { return depthsOf(s.nodes) }

func depthsOf(nodes []Node) []int {
	depths := make([]int, len(nodes)+1)
	for at, n := range nodes {
		depths[at+1] = depths[n.Parent] + 1
	}
	return depths
}

// UnknownHandle is the error for a handle that names nothing, on any branch or on the current one.
func (s *Snapshot) UnknownHandle(handle string, anyBranch bool) error {
	if handle != "" && handle == s.LastReply().Handle {
		return fmt.Errorf("%s is the session's last reply, which can only be read until the session is resumed. Dropping or erasing any other message removes it", handle)
	}
	where := " on its current branch"
	if anyBranch {
		where = ""
	}
	return fmt.Errorf("task %q has no %q%s: a search gives handles, such as m12", s.ID(), handle, where)
}
