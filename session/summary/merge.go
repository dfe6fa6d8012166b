package summary

import (
	"slices"

	"condenser/condense"
	"condenser/condense/narrative"
	"condenser/internal/tokens"
	"condenser/session/archive"
)

// This file decides which chapters are shown in a room, and which are to be merged. It calls no model.

// layout is one way to show all chapters: the unmerged ones, perhaps with a merged one in the place of the oldest.
type layout struct {
	chapters []archive.Placed
	// size counts a merged chapter at what was asked of it, so that a model which misses its length is not asked again and again.
	size int
	// focus is that of the merged chapter.
	focus string
}

// fits allows a little over, which the ledger trims: a room moves as the provider's counts are learned.
func (l layout) fits(room int) bool { return l.size <= room+room/20 }

// Shown picks the chapters for a context that leaves the history some room.
func Shown(n archive.Narration, historyRoom int, focus string) []archive.Placed {
	room, _ := condense.NarrativeRoom(historyRoom, n.HumanTurns)
	return bestLayout(n, sizesOf(n.Unmerged), room, focus).chapters
}

// bestLayout is the unmerged chapters if they fit, else the fullest layout that does, else the smallest.
func bestLayout(n archive.Narration, sizes []int, room int, focus string) layout {
	best := layout{chapters: n.Unmerged, size: sum(sizes)}
	if best.fits(room) {
		return best
	}
	for _, merged := range n.Merged {
		count := n.CountBefore(merged.To)
		next := layout{slices.Concat([]archive.Placed{merged}, n.Unmerged[count:]), merged.Asked + sum(sizes[count:]), merged.Focus}
		isBetter := next.size >= best.size
		switch {
		case !next.fits(room) || !best.fits(room):
			isBetter = next.size <= best.size
		case focus != "" && (next.focus == focus) != (best.focus == focus):
			isBetter = next.focus == focus
		}
		if isBetter {
			best = next
		}
	}
	return best
}

// merge asks for the oldest count of the unmerged chapters as one of the size.
type merge struct{ count, size int }

// planMerge takes as few chapters as leave the merged one half their size, or else all.
// No merge is needed while the chapters fit, or while an earlier one does and makes good use of the room.
func planMerge(n archive.Narration, historyRoom int, focus string) (m merge, isNeeded bool) {
	room, _ := condense.NarrativeRoom(historyRoom, n.HumanTurns)
	sizes := sizesOf(n.Unmerged)
	best := bestLayout(n, sizes, room, focus)
	if len(sizes) == 0 || (layout{size: sum(sizes)}).fits(room) || (best.fits(room) && best.size >= room*3/4 && (focus == "" || best.focus == focus)) {
		return merge{}, false
	}
	// A task that has been merged before will be again, so this merge leaves room for the next chapters.
	if len(n.Merged) > 0 {
		room = room * 4 / 5
	}
	for m.count = 1; ; m.count++ {
		m.size = room - sum(sizes[m.count:])
		if m.size >= sum(sizes[:m.count])/2 || m.count == len(sizes) {
			return m, true
		}
	}
}

// sourcesOf is the oldest count of the unmerged chapters, as a model reads them.
// Only if they exceed the limit does an earlier merge stand for some of them, and then for as few as will do.
func sourcesOf(n archive.Narration, count, limit int) (sources narrative.Transcript) {
	sizes, chosen := sizesOf(n.Unmerged[:count]), n.Unmerged[:count]
	size := sum(sizes)
	for _, merged := range n.Merged {
		covered := n.CountBefore(merged.To)
		if covered > count {
			continue
		}
		next := tokens.Count(merged.Text) + sum(sizes[covered:])
		if (size > limit && next < size) || (size < next && next <= limit) {
			size, chosen = next, slices.Concat([]archive.Placed{merged}, n.Unmerged[covered:count])
		}
	}
	for _, chapter := range chosen {
		sources = sources.With(chapter.Range(), "chapter", chapter.Text)
	}
	return sources
}

func sizesOf(chapters []archive.Placed) (sizes []int) {
	for _, chapter := range chapters {
		sizes = append(sizes, tokens.Count(chapter.Text))
	}
	return sizes
}

func sum(sizes []int) (total int) {
	for _, size := range sizes {
		total += size
	}
	return total
}
