package archive

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"condenser/session/archive/internal/store"
)

// Condensations lists all that were ever made, on any branch. Number n is at index n-1.
func (s *Snapshot) Condensations() []Condensation { return s.condensations }

// Condensation returns the condensation with a number, or nil for 0.
func (s *Snapshot) Condensation(number int) *Condensation {
	if number == 0 {
		return nil
	}
	return &s.condensations[number-1]
}

// ActiveNumber is the number of the condensation in force, or 0.
func (s *Snapshot) ActiveNumber() int { return s.head.Active }

// Active is the condensation in force, or nil.
func (s *Snapshot) Active() *Condensation { return s.Condensation(s.head.Active) }

// InForce lists the condensation in force and those that it built on, newest first.
func (s *Snapshot) InForce() (chain []*Condensation) {
	for made := s.Active(); made != nil; made = s.Condensation(made.Previous) {
		chain = append(chain, made)
	}
	return chain
}

// IsUndone reports whether the user has taken a condensation back.
func (s *Snapshot) IsUndone(number int) bool { return slices.Contains(s.head.Undone, number) }

// newestThat is the newest condensation that applies and was not undone, or 0.
func (s *Snapshot) newestThat(applies func(*Condensation) bool) int {
	number := len(s.condensations)
	for number > 0 && (s.IsUndone(number) || !applies(s.Condensation(number))) {
		number--
	}
	return number
}

// Layer is what the condensation in force lays over the history. It is zero if there is none.
func (s *Snapshot) Layer() Layer { return s.layer }

// Lacks reports whether the condensation in force has folded or shortened a node of the branch.
func (s *Snapshot) Lacks(number int) bool {
	return s.isCut(number) || (number > s.TipAt(s.Leading()) && number <= s.TipAt(s.layer.Cut))
}

// CondensedText reads the condensed message of any condensation.
func (s *Snapshot) CondensedText(number int) (string, error) {
	var stored Layer
	err := s.read(func(tx *store.Tx) { tx.Decode(store.Layers, number, &stored) })
	return s.visibleLayer(number, stored).Text, err
}

// AddCondensation stores a layer that was made when the branch ended in tip, and puts it in force.
// The caller may complete the figures that it returns until the change is over.
func (c *Change) AddCondensation(figures Figures, layer Layer, tip int) *Figures {
	s, number := c.next, len(c.next.condensations)+1
	added := Condensation{Figures: figures, Covers: s.TipAt(layer.Covers()), Previous: s.head.Active, Tip: tip}
	added.Handle = "c" + strconv.Itoa(number)
	// The ledger also names what was trimmed from the kept messages.
	for handle := range layer.Trims {
		added.Covers = max(added.Covers, HandleNumber(handle, "m"))
	}
	// An agent's own summary may be written from a context that still has what the user took out.
	if figures.Method != MethodAgent {
		layer.Drops = s.dropsUpTo(tip)
	} else if s.head.Erasures != nil {
		layer = layer.withdrawn()
	}
	layer.CorrectionCount = s.head.CorrectionCount
	layer.borrowFrom(s.layer, s.layerOf)
	c.tx.Encode(store.Layers, number, layer.withoutBorrowed())
	s.condensations, s.head.CondensationCount = append(s.condensations, added), number
	s.layer, s.layerOf, s.builder, s.head.Active, c.isStale = s.visibleLayer(number, layer), number, nil, number, true
	return &s.Active().Figures
}

// borrowFrom notes which carried messages the layer before has too, so that a picture or a rule file
// is not stored again with each condensation.
func (l *Layer) borrowFrom(before Layer, number int) {
	l.Borrowed = map[int]carriedPlace{}
	for at, message := range l.Carried {
		index := slices.IndexFunc(before.Carried, func(other json.RawMessage) bool { return bytes.Equal(message, other) })
		if place, isBorrowed := before.Borrowed[index]; isBorrowed {
			l.Borrowed[at] = place
		} else if index >= 0 {
			l.Borrowed[at] = carriedPlace{number, index}
		}
	}
}

func (l Layer) withoutBorrowed() Layer {
	l.Carried = slices.Clone(l.Carried)
	for at := range l.Borrowed {
		l.Carried[at] = nil
	}
	return l
}

// loadLayer reads a layer, with what it borrows. That of number 0 is zero.
func loadLayer(tx *store.Tx, number int) (l Layer) {
	if number == 0 {
		return l
	}
	tx.Decode(store.Layers, number, &l)
	lenders := map[int]*Layer{}
	for at := range l.Carried {
		place, isBorrowed := l.Borrowed[at]
		if !isBorrowed {
			continue
		}
		if lenders[place.Layer] == nil {
			lenders[place.Layer] = &Layer{}
			tx.Decode(store.Layers, place.Layer, lenders[place.Layer])
		}
		if lent := lenders[place.Layer].Carried; place.Index >= 0 && place.Index < len(lent) {
			l.Carried[at] = lent[place.Index]
		}
	}
	return l
}

// Spent is the cost of every summary call made for the task, used or not.
func (s *Snapshot) Spent() Calls {
	total := s.Job().Unbilled.Plus(Calls{})
	for _, made := range s.Condensations() {
		total = total.Plus(made.Cost.Calls)
	}
	return total
}
