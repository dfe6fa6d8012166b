package session

import (
	"slices"

	"condenser/condense"
)

// material is the task's whole past, as a condensation is made from it.
type material struct {
	t       *task
	numbers []int
}

// request has the parts of a request that say what there is to condense.
func (m material) request(narrative storedNarrative) (condense.Request, error) {
	t := m.t
	history, err := t.entries(m.numbers)
	if err != nil {
		return condense.Request{}, err
	}
	request := condense.Request{
		Format: t.format(), History: history, Previous: t.layer.Layer, Narrative: narrative.Text, NarrativeCovers: m.lengthOf(narrative.Length),
		Past: map[string]bool{}, Restless: map[string]bool{}, Unsettled: t.unsettled(), KeepTyped: t.head.ListsTyped,
	}
	request.Previous.Cut = m.lengthOf(t.layer.Cut)
	for at, number := range m.numbers {
		if !t.holds(number) {
			request.Past[history[at].Handle] = true
			request.Previous.Cut = max(request.Previous.Cut, at+1)
		}
		// Which referents will be folded is yet to be decided, so there must be room for all.
		history[at].Message = t.withReferents(number, history[at].Message, func(referent) bool { return true })
	}
	for _, number := range t.restless() {
		request.Restless[messageHandle(number)] = true
	}
	for _, p := range t.pins() {
		request.Pins = append(request.Pins, condense.Pin{Handle: p.Handle, Note: p.Note})
	}
	request.RecallHint, err = t.recallHint(history)
	return request, err
}

// lengthOf is how much of the material ends with the branch's first messages.
func (m material) lengthOf(branchLength int) int {
	return slices.Index(m.numbers, m.t.tipAt(branchLength)) + 1
}

// branchLength is how many of the material's first messages are on the branch.
func (m material) branchLength(length int) (count int) {
	for _, number := range m.numbers[:length] {
		if m.t.holds(number) {
			count++
		}
	}
	return count
}
