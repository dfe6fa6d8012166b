package recall

import (
	"fmt"
	"slices"
	"strings"

	"condenser/session/archive"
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

// searchedText is empty for a chapter that was written from others.
func searchedText(chapter archive.Chapter) string {
	if chapter.Kind != archive.Unmerged {
		return ""
	}
	return chapter.Text
}
