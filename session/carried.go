package session

import (
	"bytes"
	"encoding/json"
	"slices"

	"condenser/session/store"
)

// carriedPlace is where a carried message is stored: the number of a layer, and an index in its Carried.
type carriedPlace struct {
	Layer int `json:"layer"`
	Index int `json:"index"`
}

// borrowFrom notes which carried messages the layer before has too, so that a picture or a rule file
// is not stored again with each condensation.
func (l *layer) borrowFrom(before layer, number int) {
	l.Borrowed = map[int]carriedPlace{}
	for at, message := range l.Carried {
		index := slices.IndexFunc(before.Carried, func(other json.RawMessage) bool { return bytes.Equal(message, other) })
		if index < 0 {
			continue
		}
		place, isBorrowed := before.Borrowed[index]
		if !isBorrowed {
			place = carriedPlace{number, index}
		}
		l.Borrowed[at] = place
	}
}

// stored is the layer without what it borrows.
func (l layer) stored() layer {
	l.Carried = slices.Clone(l.Carried)
	for at := range l.Borrowed {
		l.Carried[at] = nil
	}
	return l
}

// loadLayer reads a layer, with what it borrows.
func loadLayer(tx *store.Tx, number int) layer {
	var l layer
	tx.Decode(store.Layers, number, &l)
	lenders := map[int]*layer{}
	for at := range l.Carried {
		place, isBorrowed := l.Borrowed[at]
		if !isBorrowed {
			continue
		}
		if lenders[place.Layer] == nil {
			lenders[place.Layer] = &layer{}
			tx.Decode(store.Layers, place.Layer, lenders[place.Layer])
		}
		if lent := lenders[place.Layer].Carried; place.Index >= 0 && place.Index < len(lent) {
			l.Carried[at] = lent[place.Index]
		}
	}
	return l
}
