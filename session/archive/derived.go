package archive

import (
	"fmt"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// This file withdraws the layers, chapters and additions that were written from something which has been dropped since.

// recordPhrases lists what the user has dropped from condensed messages and chapters. It stays out of all of them.
func (s *Snapshot) recordPhrases() (phrases []string) {
	for _, drop := range s.head.Drops {
		if !drop.isOfMessage() {
			phrases = append(append(phrases, drop.Line), drop.Phrases...)
		}
	}
	return phrases
}

// dropsUpTo lists the handles of the drops that bear on a condensation which was made when the history ended in a node.
func (s *Snapshot) dropsUpTo(tip int) (handles []string) {
	for _, drop := range s.head.Drops {
		if !drop.isOfMessage() || slices.Min(drop.Nodes) <= tip || s.IsInherited(drop.Nodes[0]) {
			handles = append(handles, drop.Handle)
		}
	}
	return handles
}

// visibleLayer withdraws a condensation's layer if anything has been dropped that it was made from.
func (s *Snapshot) visibleLayer(number int, layer Layer) Layer {
	if number == 0 {
		return layer
	}
	since := slices.DeleteFunc(s.dropsUpTo(s.Condensation(number).Tip), func(handle string) bool { return slices.Contains(layer.Drops, handle) })
	if len(since) == 0 {
		return layer
	}
	for _, drop := range s.head.Drops {
		if !slices.Contains(since, drop.Handle) {
			continue
		}
		if drop.Line == "" && s.isToldBy(layer.Opening, drop.Nodes[0]) {
			layer.Opening = Narrative{}
		}
		lines := append([]string{drop.Line}, drop.Phrases...)
		layer.Opening.Text, layer.Opening.Corrections = excerpt.WithoutLines(layer.Opening.Text, lines), excerpt.WithoutLines(layer.Opening.Corrections, lines)
	}
	return layer.withdrawn()
}

// isToldBy reports whether an opening may have been written from a node.
func (s *Snapshot) isToldBy(opening Narrative, number int) bool {
	return !s.Holds(number) || s.Depths()[number] <= opening.Length
}

// withdrawn keeps a layer's cut and opening, and none of its words. It serves until the condensation has been made again.
func (l Layer) withdrawn() Layer {
	l.Layer = condense.Layer{Cut: l.Cut, PartsReasoning: l.PartsReasoning, Text: fmt.Sprintf("%s\n%s\n</%s", chat.CondensedTag, withdrawnNote, chat.CondensedTag[1:])}
	l.Pins, l.Borrowed, l.IsWithdrawn = nil, nil, true
	return l
}

// NeedsRemaking reports whether the condensation in force was made before a drop, an erasure or a correction, or before a drop was taken back.
func (s *Snapshot) NeedsRemaking() bool {
	return s.head.Active != 0 && (s.layer.IsWithdrawn || s.layer.CorrectionCount != s.head.CorrectionCount || !slices.Equal(s.layer.Drops, s.dropsUpTo(s.Active().Tip)))
}

// tellsOf reports whether a chapter was written from a node. Its writer is also given the human's earlier turns.
func (c Chapter) tellsOf(number int, isHumans bool) bool {
	return number <= c.Last && (number >= c.First || isHumans)
}

func (c Chapter) withdrawn() Chapter {
	return Chapter{First: c.First, Last: c.Last, Kind: Withdrawn, Text: withdrawnNote}
}

// Chapters lists all that were ever written, on any branch. Number n is at index n-1.
func (s *Snapshot) Chapters() []Chapter {
	if s.head.Drops == nil {
		return s.chapters
	}
	chapters, phrases := slices.Clone(s.chapters), s.recordPhrases()
	for at, chapter := range chapters {
		chapters[at].Text, chapters[at].Corrections = excerpt.WithoutLines(chapter.Text, phrases), excerpt.WithoutLines(chapter.Corrections, phrases)
	}
	for _, drop := range s.head.Drops {
		for number, h := range s.hidden {
			for at := 0; at < drop.Chapters && drop.isOfMessage() && slices.Contains(h.by, drop.Handle); at++ {
				if chapters[at].tellsOf(number, drop.IsHumans) {
					chapters[at] = chapters[at].withdrawn()
				}
			}
		}
	}
	return chapters
}

// isMadeFrom reports whether an addition may quote a node, or answers it. The human's words may quote any.
func (a Addition) isMadeFrom(isWanted func(number int) bool) bool {
	return a.WordsFor != 0 || (a.Prompt == "" && a.Node != 0 && isWanted(a.Node)) ||
		slices.ContainsFunc(a.Passages, func(p Passage) bool { return p.Task == "" && p.Node != 0 && isWanted(p.Node) })
}

// visibleAdditions empties those that were made from something that has been dropped since.
func (s *Snapshot) visibleAdditions() []Addition {
	if s.head.Drops == nil {
		return s.additions
	}
	additions := slices.Clone(s.additions)
	for _, drop := range s.head.Drops {
		isDropped := func(number int) bool { return slices.Contains(s.hidden[number].by, drop.Handle) }
		for at, a := range additions[:drop.Additions] {
			if a.isMadeFrom(isDropped) || (drop.Line != "" && strings.Contains(a.Text, drop.Line)) {
				additions[at] = Addition{Place: a.Place}
			}
		}
	}
	return additions
}
