package session

import (
	"bytes"
	"slices"
)

// past lists, in rising order, the branch's nodes and those of the branches that it continues: all that an agent's
// own compactions have replaced. What a rewind or an edit abandoned is not among them. The caller must not change it.
func (t *task) past() []int {
	var compactions []int
	for _, number := range t.branch {
		if t.node(number).Continues != 0 {
			compactions = append(compactions, number)
		}
	}
	if compactions == nil {
		return t.branch
	}
	past, seen := slices.Clone(t.branch), map[int]bool{}
	isListed := func(number int) bool { return t.holds(number) || seen[number] }
	for i := 0; i < len(compactions); i++ {
		number := t.node(compactions[i]).Continues
		// A rewind that has abandoned what the compaction kept has withdrawn the originals too.
		for _, copied := range t.node(compactions[i]).Copies {
			if isListed(copied) || number == 0 {
				break
			}
			number = t.node(number).Parent
		}
		for ; !isListed(number); number = t.node(number).Parent {
			past, seen[number] = append(past, number), true
			if t.node(number).Continues != 0 {
				compactions = append(compactions, number)
			}
		}
	}
	slices.Sort(past)
	return past
}

// copiesOf finds the last messages up to a tip again among the nodes from firstFresh on, the last first.
func (t *task) copiesOf(tip, firstFresh int) (copies []int) {
	for copied := len(t.nodes); copied >= firstFresh && tip != 0 && !t.holds(tip); copied-- {
		if bytes.Equal(t.node(copied).Identity, t.node(t.version(tip)).Identity) {
			copies, tip = append(copies, copied), t.node(tip).Parent
		} else if copies != nil {
			break
		}
	}
	return copies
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

// copiedByCompactions marks the messages that the agent's compactions kept.
func (t *task) copiedByCompactions(past []int) map[int]bool {
	copied := map[int]bool{}
	for _, first := range past {
		number := t.node(first).Continues
		for kept := 0; kept < len(t.node(first).Copies) && number != 0; kept++ {
			copied[number], number = true, t.node(number).Parent
		}
	}
	return copied
}
