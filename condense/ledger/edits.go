package ledger

import (
	"slices"
	"strings"
)

// laterEdits holds, for each file, what the edits after the one at hand did to it.
type laterEdits map[string]*fileEdits

type fileEdits struct {
	// touched holds the lines that they replaced, or wrote again.
	touched map[string]bool
	isGone  bool
}

// apply takes the lines that no longer stand out of an edit, and notes what it did to the lines before it.
func (l laterEdits) apply(p *passage) {
	later := l[p.key]
	if later == nil {
		later = &fileEdits{touched: map[string]bool{}}
		l[p.key], p.isLastEdit = later, true
	}
	later.isGone = later.isGone || p.fate != ""
	p.sentences = slices.DeleteFunc(p.sentences, func(s *sentence) bool { return later.isGone || later.touched[s.line()] })
	given, added := countLines(p.change), countLines(p.text)
	for _, s := range p.sentences {
		s.wasThereBefore = given[s.line()] > added[s.line()]
	}
	for line := range given {
		later.touched[line] = true
		later.touched[strings.TrimSpace(strings.TrimPrefix(line, "-"))] = true // a patch's
	}
}

func countLines(text string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		counts[strings.TrimSpace(line)]++
	}
	return counts
}
