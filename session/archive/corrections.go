package archive

import (
	"fmt"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/ledger"
	"condenser/session/archive/internal/store"
)

// A correction replaces a chapter's text, so later merges are written from it. The sentences that the user wrote are also
// kept apart, and follow word for word whichever merge or cut has lost them.

// ChapterOn finds the chapter that stands for the nodes from first to last. All within an edited narrative are that one.
func (n Narration) ChapterOn(first, last int) (Placed, bool) {
	if len(n.Unmerged) > 0 && n.isOpening(n.Unmerged[0]) && last <= n.Unmerged[0].Last {
		return n.Unmerged[0], true
	}
	merged := slices.Clone(n.Merged)
	slices.Reverse(merged)
	for _, chapter := range slices.Concat(n.Unmerged, merged) {
		if n.Past[chapter.From] == first && n.Past[chapter.To-1] == last {
			return chapter, true
		}
	}
	return Placed{}, false
}

func (n Narration) isOpening(chapter Placed) bool {
	return chapter.Kind == Unmerged && chapter.To <= n.opening.To
}

// Told is the chapter's text with all its corrections.
func (c Chapter) Told() string { return ledger.WithCorrections(c.Text, c.Corrections) }

// Correct gives another text to the chapter on the nodes from first to last, if it still has the one that the user saw.
func (c *Change) Correct(first, last int, seen, text string) error {
	s := c.next
	n := s.Narration(s.layer.Opening)
	old, isThere := n.ChapterOn(first, last)
	if !isThere || (seen != "" && seen != old.Told()) {
		return fmt.Errorf("no chapter on %s–%s has that text now: it may have been merged, corrected or withdrawn since, so open the newest condensation", Handle(first), Handle(last))
	}
	isModels := func(sentence string) bool {
		return strings.Contains(old.Text, sentence) && !strings.Contains(old.Corrections, sentence)
	}
	own := strings.Join(slices.DeleteFunc(excerpt.Sentences(text), isModels), "\n")
	if n.isOpening(old) {
		s.layer.Opening.Text, s.layer.Opening.Corrections = text, own
		c.tx.Encode(store.Layers, s.head.Active, s.layer.withoutBorrowed())
	} else {
		c.replaceChapter(old, Chapter{First: old.First, Last: old.Last, Text: text, IsCorrected: true, Corrections: own})
	}
	// Now stays until the next summary.
	if after := s.Narration(s.layer.Opening); n.Now != "" && after.Now == "" {
		page := after.Over(len(after.Unmerged), NowPage)
		page.Text = n.Now
		c.AddChapter(page)
	}
	s.head.CorrectionCount++
	c.noteWithdrawal()
	return nil
}

// replaceChapter leaves nothing of the old text to be found. A corrected merge is unmerged, and so hides those that it was written from.
func (c *Change) replaceChapter(old Placed, corrected Chapter) {
	s := c.next
	at := slices.IndexFunc(s.Chapters(), func(stored Chapter) bool {
		return stored.Kind == old.Kind && stored.Text == old.Text && stored.First <= old.First && stored.Last >= old.Last
	})
	s.chapters = slices.Clone(s.chapters) // earlier snapshots share the list
	s.chapters[at] = corrected
	c.tx.Encode(store.Chapters, at+1, corrected)
}

func correctionsIn(chapters []Placed) string {
	var all []string
	for _, chapter := range chapters {
		if chapter.Corrections != "" {
			all = append(all, chapter.Corrections)
		}
	}
	return strings.Join(all, "\n")
}
