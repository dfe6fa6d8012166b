package archive

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"

	"condenser/condense"
)

// ChapterPrefix starts the handle of a chapter, as in "ch3".
const ChapterPrefix = "ch"

// ChapterHandle names the chapter with a number.
func ChapterHandle(number int) string { return ChapterPrefix + strconv.Itoa(number) }

// Range names the messages that a chapter tells of, as "m3-m90".
func (c Chapter) Range() string { return Handle(c.First) + "-" + Handle(c.Last) }

// AddChapter stores a chapter. The context stays as it is until the next condensation.
func (c *Change) AddChapter(chapter Chapter) {
	s := c.next
	s.chapters = append(s.chapters, chapter)
	s.head.ChapterCount = len(s.chapters)
}

// Narration is what has been written about a task's past. It is a value: With leaves it as it was.
type Narration struct {
	// Past lists the nodes that a condensation is made from. The first Leading are system messages, which no chapter tells of.
	Past    []int
	Leading int
	// HumanTurns holds the size of the human's words in each message that has any.
	HumanTurns []int
	// Unmerged holds the chapters that were written from the originals, in order. They don't overlap, and may leave gaps.
	Unmerged []Placed
	// Merged holds the chapters that can each stand for the oldest of those, in the order in which they were written.
	Merged []Placed
	// Now is the newest page that was written from just those chapters, or empty.
	Now string

	// opening is a Narrative in the form of a chapter, or has no messages.
	opening Placed
	stored  []Chapter
}

// Placed is a chapter with its messages as indexes of the Past: from From up to, but not including, To.
type Placed struct {
	Chapter
	From, To int
}

// Narration lays the stored chapters over the task's past. The opening comes first, and hides those that it overlaps.
func (s *Snapshot) Narration(opening Narrative) Narration {
	n := Narration{Past: s.pastWithoutCopies(), Leading: s.Leading()}
	n.opening = Placed{Chapter{Text: opening.Text, Corrections: opening.Corrections}, n.Leading, n.LengthTo(s.TipAt(opening.Length))}
	for _, number := range n.Past {
		if size := s.Node(number).Size.Human; size > 0 {
			n.HumanTurns = append(n.HumanTurns, size)
		}
	}
	inPast := s.InPast()
	return n.With(slices.DeleteFunc(slices.Clone(s.Chapters()), func(c Chapter) bool { return !inPast(c.First) || !inPast(c.Last) })...)
}

// LengthTo is the length of the Past up to and including a node of the branch, or 0 for node 0.
func (n Narration) LengthTo(number int) int { return slices.Index(n.Past, number) + 1 }

// With returns the narration with more chapters.
func (n Narration) With(added ...Chapter) Narration {
	n.stored, n.Unmerged, n.Merged, n.Now = slices.Concat(n.stored, added), nil, nil, ""
	byKind := map[ChapterKind][]Placed{}
	for _, chapter := range n.stored {
		// A message that the agent's compaction kept is listed only as its copy, so a bound may be missing.
		from, _ := slices.BinarySearch(n.Past[n.Leading:], chapter.First)
		to, _ := slices.BinarySearch(n.Past[n.Leading:], chapter.Last+1)
		byKind[chapter.Kind] = append(byKind[chapter.Kind], Placed{chapter, n.Leading + from, n.Leading + to})
	}
	// Chapters overlap where one was written after a rewind that has since been undone, or is a corrected merge.
	// The longer one counts, and of two alike the corrected one.
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(byKind[Unmerged], func(a, b Placed) int {
		return cmp.Or(a.From-b.From, b.To-a.To, rank[a.IsCorrected]-rank[b.IsCorrected])
	})
	for _, chapter := range slices.Concat([]Placed{n.opening}, byKind[Unmerged]) {
		if chapter.From >= n.Covers() && chapter.To > chapter.From {
			chapter.First, chapter.Last = n.Past[chapter.From], n.Past[chapter.To-1]
			n.Unmerged = append(n.Unmerged, chapter)
		}
	}
	for _, merged := range byKind[Merged] {
		if count := n.CountBefore(merged.To); count > 0 && n.Unmerged[count-1].To == merged.To && merged.Sources == checksum(n.Unmerged[:count]) {
			merged.Corrections = correctionsIn(n.Unmerged[:count])
			n.Merged = append(n.Merged, merged)
		}
	}
	all := checksum(n.Unmerged)
	for _, page := range byKind[NowPage] {
		if page.To == n.Covers() && page.Sources == all {
			n.Now = page.Text
		}
	}
	return n
}

// Covers is the length of the Past up to the end of the last chapter.
func (n Narration) Covers() int {
	if len(n.Unmerged) == 0 {
		return n.Leading
	}
	return n.Unmerged[len(n.Unmerged)-1].To
}

// CountBefore is how many of the unmerged chapters lie within the first messages of the Past.
func (n Narration) CountBefore(length int) int {
	count, _ := slices.BinarySearchFunc(n.Unmerged, length+1, func(chapter Placed, to int) int { return chapter.To - to })
	return count
}

// Over returns a chapter, still without its text, that is to be written from the oldest count of the unmerged ones.
func (n Narration) Over(count int, kind ChapterKind) Chapter {
	sources := n.Unmerged[:count]
	return Chapter{First: sources[0].First, Last: sources[count-1].Last, Kind: kind, Sources: checksum(sources)}
}

func checksum(chapters []Placed) (sum uint32) {
	for _, chapter := range chapters {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(chapter.Text+"\x00"))
	}
	return sum
}

// Narrative is what a condensation shows: some of the chapters, and Now.
func (n Narration) Narrative(shown []Placed) condense.Narrative {
	narrative := condense.Narrative{Now: n.Now}
	for _, chapter := range shown {
		if chapter.Text != "" { // the user may have deleted all of a preview
			narrative.Chapters = append(narrative.Chapters, condense.Chapter{
				From: chapter.From, To: chapter.To, Text: chapter.Text, OmitsOutput: n.omitsOutput(chapter), Corrections: chapter.Corrections,
			})
		}
	}
	return narrative
}

// omitsOutput is true of an opening that takes the place of no model's chapter: it is an edit of the builtin's narrative, or an earlier release's.
func (n Narration) omitsOutput(chapter Placed) bool {
	return chapter.To <= n.opening.To && !slices.ContainsFunc(n.stored, func(c Chapter) bool { return c.Kind == Unmerged && c.First <= chapter.Last })
}
