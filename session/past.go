package session

import "slices"

// past lists, in rising order, the branch's nodes and those of the branches that it continues: all that an agent's
// own compactions have replaced. What a rewind or an edit abandoned is not among them. The caller must not change it.
func (t *task) past() []int {
	var tips []int
	for _, number := range t.branch {
		if continued := t.node(number).Continues; continued != 0 {
			tips = append(tips, continued)
		}
	}
	if tips == nil {
		return t.branch
	}
	past, seen := slices.Clone(t.branch), map[int]bool{}
	for i := 0; i < len(tips); i++ {
		for number := tips[i]; !t.holds(number) && !seen[number]; number = t.node(number).Parent {
			past, seen[number] = append(past, number), true
			if continued := t.node(number).Continues; continued != 0 {
				tips = append(tips, continued)
			}
		}
	}
	slices.Sort(past)
	return past
}

// remembers reports whether a node is in the branch's past.
func (t *task) remembers(number int) bool {
	if t.holds(number) {
		return true
	}
	_, found := slices.BinarySearch(t.past(), number)
	return found
}

// continuesAnother reports whether the agent's own compaction began the branch.
func (t *task) continuesAnother() bool {
	return slices.ContainsFunc(t.branch, func(number int) bool { return t.node(number).Continues != 0 })
}

// wholePast is the branch with its past in the place where that happened: the history that a record is made from.
// What the agent's compaction kept is on the branch again, and is listed only there.
func (t *task) wholePast() []int {
	past := t.past()
	if len(past) == len(t.branch) {
		return t.branch
	}
	copied := t.copiedByCompactions(past)
	leading := t.branch[:t.leading()]
	rest := slices.DeleteFunc(slices.Clone(past), func(number int) bool {
		isPinned := slices.ContainsFunc(t.head.Pins, func(p pin) bool { return p.Node == number })
		return slices.Contains(leading, number) || (!t.holds(number) && copied[number] && !isPinned)
	})
	return slices.Concat(leading, rest)
}

// copiedByCompactions marks the last messages before each compaction, as far back as they all came again after it.
func (t *task) copiedByCompactions(past []int) map[int]bool {
	copied, later := map[int]bool{}, map[string]bool{}
	for _, first := range slices.Backward(past) {
		later[string(t.node(first).Identity)] = true
		for number := t.node(first).Continues; number != 0 && later[string(t.node(number).Identity)]; number = t.node(number).Parent {
			copied[number] = true
		}
	}
	return copied
}
