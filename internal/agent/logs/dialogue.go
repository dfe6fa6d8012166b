package logs

import (
	"slices"
	"strings"
)

// dialogue follows which of the human's turns a context holds word for word.
type dialogue struct {
	// carried are the turns that the last compaction kept, and fresh those since.
	carried, fresh []Words
	// places has the fresh turns around each record since then, by the hash of its id. record is the one in hand.
	places map[uint64]turnsAround
	record uint64
	// hasSpoken says that a turn has come since the last call.
	hasSpoken bool
	// open is the last compaction while more of what it kept may come, and kept is that so far.
	open *Compaction
	kept strings.Builder
}

type turnsAround struct {
	before int
	after  []Words
}

func (d *dialogue) BeginRecord(id string) {
	if place, known := d.places[d.record]; known {
		d.places[d.record] = turnsAround{place.before, d.fresh}
	}
	d.record = hashOf(id)
	if _, isRepeat := d.places[d.record]; isRepeat || d.record == 0 {
		d.record = 0
	} else {
		d.places[d.record] = turnsAround{len(d.fresh), d.fresh}
	}
}

// RewindTo goes no further back than the last compaction.
func (d *dialogue) RewindTo(id string) {
	place, known := d.places[hashOf(id)]
	isSame := len(place.after) == len(d.fresh) && (len(d.fresh) == 0 || &place.after[0] == &d.fresh[0])
	if known && !isSame {
		d.fresh = slices.Clip(place.after)
		if d.record != 0 {
			d.places[d.record] = turnsAround{len(d.fresh), d.fresh}
		}
	}
}

func (d *dialogue) TakeBack(turns int) {
	d.closeCompaction()
	fromFresh := max(0, min(turns, len(d.fresh)))
	fromCarried := max(0, min(turns-fromFresh, len(d.carried)))
	d.fresh, d.carried = slices.Clip(d.fresh[:len(d.fresh)-fromFresh]), d.carried[:len(d.carried)-fromCarried]
}

func (d *dialogue) say(turn Words) {
	d.hasSpoken = true
	// Some agents write the turns that they keep again, as if they were new.
	if d.open != nil && slices.Contains(d.open.Turns, turn) {
		d.keep(string(turn))
	} else {
		d.fresh = append(d.fresh, turn)
	}
}

func (d *dialogue) keep(text string) {
	if d.open != nil {
		d.kept.WriteString(text + "\n")
	}
}

func (d *dialogue) compact(made *Compaction, firstKept, lastKept string) {
	d.closeCompaction()
	made.Turns = slices.Concat(d.carried, d.fresh)
	made.Kept = make([]bool, len(made.Turns))
	if first, known := d.places[hashOf(firstKept)]; known {
		end := len(d.fresh)
		if last, known := d.places[hashOf(lastKept)]; known {
			end = min(end, len(last.after))
		}
		for at := first.before; at < end; at++ {
			made.Kept[len(d.carried)+at] = true
		}
	}
	d.open, d.carried, d.fresh = made, nil, nil
	clear(d.places)
}

// closeCompaction ends the open compaction, if there is one.
func (d *dialogue) closeCompaction() {
	if d.open == nil {
		return
	}
	kept := NewPassage(d.kept.String())
	for at, turn := range d.open.Turns {
		if d.open.Kept[at] = d.open.Kept[at] || kept.Holds(turn); d.open.Kept[at] {
			d.carried = append(d.carried, turn)
		} else {
			d.open.Left = kept
		}
	}
	d.open = nil
	d.kept.Reset()
}
