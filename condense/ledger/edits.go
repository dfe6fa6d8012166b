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

// apply takes out of an edit the lines that it only repeats or that no longer stand, and notes what it did to the lines before it.
func (l laterEdits) apply(p *passage) {
	later := l[p.key]
	if later == nil {
		later = &fileEdits{touched: map[string]bool{}}
		l[p.key], p.isLastEdit = later, true
	}
	later.isGone = later.isGone || p.fate != ""
	given, added := countLines(p.change), countLines(p.text)
	p.sentences = slices.DeleteFunc(p.sentences, func(s *sentence) bool {
		line := s.line()
		wasThereBefore := given[line] > added[line]
		return wasThereBefore || later.isGone || later.touched[line]
	})
	for line, count := range given {
		if added[line] > 0 && count > added[line] {
			continue // only repeated, so the edit that first wrote it may still be quoted
		}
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
