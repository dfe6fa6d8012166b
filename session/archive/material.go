package archive

import (
	"condenser/condense"
	"condenser/internal/agent"
)

// Material is what a condensation is made from: the task's whole past, of which the history is a part.
type Material struct {
	// Request says what there is to condense. The caller adds the sizes, the settings and the chapters to show.
	condense.Request
	Narration Narration
	snapshot  *Snapshot
	opening   Narrative
}

// Material reads the past, with what has been written about it.
func (s *Snapshot) Material(opening Narrative) (*Material, error) {
	m := &Material{Narration: s.Narration(opening), snapshot: s, opening: opening}
	history, err := s.Entries(m.Narration.Past)
	if err != nil {
		return nil, err
	}
	m.Request = condense.Request{
		Format: s.Format(), History: history, Previous: s.layer.Layer, Current: s.context.Total - s.context.Fixed,
		Past: map[string]bool{}, Restless: map[string]bool{},
		Dropped: s.recordPhrases(), Unsettled: s.Unsettled(), KeepTyped: s.head.ListsTyped, DropThinking: s.BindsThinking(),
		TextOnly: s.IsHosted(), HostRestores: s.IsHosted() && agent.RestoresInstructions(s.head.Summary.Agent),
	}
	m.Previous.Cut = m.Narration.LengthTo(s.TipAt(s.layer.Cut))
	for at, number := range m.Narration.Past {
		if !s.Holds(number) {
			m.Past[history[at].Handle] = true
			m.Previous.Cut = max(m.Previous.Cut, at+1)
		}
		// Which referents will be folded is yet to be decided, so there must be room for all.
		history[at].Message = s.withReferents(number, history[at].Message, func(referent) bool { return true })
	}
	for _, number := range s.volatile() {
		m.Restless[Handle(number)] = true
	}
	for _, pin := range s.Pins() {
		m.Pins = append(m.Pins, condense.Pin{Handle: pin.Handle, Note: pin.Note})
	}
	return m, nil
}

// Layer takes what was made of the request, and counts its cut in the history's messages.
func (m *Material) Layer(made condense.Layer) Layer {
	made.Cut = m.onBranch(made.Cut)
	layer := Layer{Layer: made, Opening: m.opening, Pins: m.snapshot.PinHandles(), Rewritten: m.snapshot.head.Rewritten, KeepsTyped: m.KeepTyped}
	// An agent that holds the condensed message keeps it through a rewind among the later messages.
	if !m.snapshot.IsHosted() {
		layer.Narrated = m.onBranch(m.Narrative.Covers())
	}
	return layer
}

// Told is how many of the history's first messages the narrative in a layer stands for. A chapter on kept messages alone is not in it.
func (m *Material) Told(made condense.Layer) int {
	length := made.Cut
	for _, chapter := range m.Narrative.Chapters {
		if chapter.From < made.Cut {
			length = max(length, chapter.To)
		}
	}
	return max(m.onBranch(length), m.opening.Length)
}

// onBranch is how many of the past's first messages are in the history.
func (m *Material) onBranch(length int) (count int) {
	for _, number := range m.Narration.Past[:length] {
		if m.snapshot.Holds(number) {
			count++
		}
	}
	return count
}
