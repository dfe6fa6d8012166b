package recall

import (
	"fmt"
	"slices"
	"strings"

	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

// This file gives the unmerged chapters back, after a merge has taken them out of the context.

// ChaptersHint follows a Hint where the context shows a merged chapter.
const ChaptersHint = " The first chapter is merged from fuller ones: a search finds those too, and reading its range lists them."

// chaptersIn lists the numbers of the unmerged chapters that are wanted, in the order of their messages.
func chaptersIn(s *archive.Snapshot, isWanted func(archive.Chapter) bool) (numbers []int) {
	all := s.Chapters()
	for at, chapter := range all {
		if chapter.Kind == archive.Unmerged && isWanted(chapter) {
			numbers = append(numbers, at+1)
		}
	}
	slices.SortStableFunc(numbers, func(a, b int) int { return all[a-1].First - all[b-1].First })
	return numbers
}

// chapterList names the chapters that lie within a range of the task's past, as a line to go before its messages. It may be empty.
func chapterList(s *archive.Snapshot, first, last int) string {
	inPast := s.InPast()
	var listed []string
	for _, number := range chaptersIn(s, func(c archive.Chapter) bool { return first <= c.First && c.Last <= last && inPast(c.Last) }) {
		listed = append(listed, fmt.Sprintf("%s (%s)", archive.ChapterHandle(number), s.Chapters()[number-1].Range()))
	}
	if listed == nil {
		return ""
	}
	return "[A model's chapters on these messages can be read by their handles: " + strings.Join(listed, ", ") + "]\n"
}

// searchChapters runs a query for messages on the chapters that lie within its reach. They are few, so no index is kept.
func searchChapters(s *archive.Snapshot, query search.Query) (hits []Hit) {
	// Chapters retell the originals, which are to keep most of the places.
	const placesPerChapter = 3
	index, inPast := search.NewIndex(), s.InPast()
	for _, number := range chaptersIn(s, func(c archive.Chapter) bool { return query.Within(c.First) && query.Within(c.Last) }) {
		index.Add(number, &chat.Message{Parts: []chat.Part{{Author: chat.Model, Text: s.Chapters()[number-1].Text}}})
	}
	query.Within, query.Superseded, query.Limit = nil, nil, query.Limit/placesPerChapter
	for _, found := range index.Search(query) {
		hit, chapter := hitOf(s, found), s.Chapters()[found.Number-1]
		hit.Handle, hit.Chapter, hit.Abandoned = archive.ChapterHandle(found.Number), chapter.Range(), !inPast(chapter.Last)
		hits = append(hits, hit)
	}
	return hits
}
