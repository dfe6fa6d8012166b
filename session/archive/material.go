package archive

import (
	"slices"

	"condenser/condense"
)

// Material is what a condensation is made from: the task's whole past, of which the history is a part.
type Material struct {
	// Request says what there is to condense. The caller adds the sizes and the settings.
	condense.Request
	snapshot  *Snapshot
	numbers   []int
	narrative Narrative
}

// Material reads the past, to be condensed around a narrative.
func (s *Snapshot) Material(narrative Narrative) (*Material, error) {
	m := &Material{snapshot: s, numbers: s.pastOnce(), narrative: narrative}
	history, err := s.Entries(m.numbers)
	if err != nil {
		return nil, err
	}
	lengthOf := func(branchLength int) int { return slices.Index(m.numbers, s.TipAt(branchLength)) + 1 }
	m.Request = condense.Request{
		Format: s.Format(), History: history, Previous: s.layer.Layer, Current: s.context.Total - s.context.Fixed,
		Past: map[string]bool{}, Restless: map[string]bool{},
		Unsettled: s.Unsettled(), KeepTyped: s.head.ListsTyped, DropThinking: s.bindsThinking(),
	}
	if narrative.Text != "" {
		m.Narrative.Chapters = []condense.Chapter{{To: lengthOf(narrative.Length), Text: narrative.Text}}
	}
	m.Previous.Cut = lengthOf(s.layer.Cut)
	for at, number := range m.numbers {
		if !s.Holds(number) {
			m.Past[history[at].Handle] = true
			m.Previous.Cut = max(m.Previous.Cut, at+1)
		}
		// Which referents will be folded is yet to be decided, so there must be room for all.
		history[at].Message = s.withReferents(number, history[at].Message, func(referent) bool { return true })
	}
	for _, number := range s.restless() {
		m.Restless[Handle(number)] = true
	}
	for _, pin := range s.Pins() {
		m.Pins = append(m.Pins, condense.Pin{Handle: pin.Handle, Note: pin.Note})
	}
	return m, nil
}

// Layer takes what was made of the request, and counts its cut in the history's messages.
func (m *Material) Layer(made condense.Layer) Layer {
	folded := m.numbers[:made.Cut]
	made.Cut = 0
	for _, number := range folded {
		if m.snapshot.Holds(number) {
			made.Cut++
		}
	}
	return Layer{Layer: made, LastNarrative: m.narrative, Pins: m.snapshot.PinHandles(), Rewritten: m.snapshot.head.Rewritten, KeepsTyped: m.KeepTyped}
}
