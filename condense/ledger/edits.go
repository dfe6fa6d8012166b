package ledger

import (
	"slices"
	"strings"

	"condenser/internal/chat"
)

// laterEdits holds, for each file, what the edits after the one at hand did to it.
type laterEdits map[string]*fileEdits

type fileEdits struct {
	// touched holds the lines that they replaced or wrote again, and fragments what may have been part of a line.
	touched   map[string]bool
	fragments []string
	// isUnknown says that any earlier line may be gone.
	isUnknown bool
}

// apply takes out of an edit the lines that it only repeats or that no longer stand, and notes what it did to the lines before it.
func (l laterEdits) apply(p *passage) {
	later := l[p.key]
	if later == nil {
		later = &fileEdits{touched: map[string]bool{}}
		l[p.key], p.isLastEdit = later, true
	}
	given, added := countLines(p.change), countLines(p.text)
	isStale := func(part piece) bool { return part.end > 0 && later.reached(part.lineIn(p.text)) }
	p.sentences = slices.DeleteFunc(p.sentences, func(s *sentence) bool {
		line := s.lineIn(p.text)
		wasThereBefore := given[line] > added[line]
		return p.fate != "" || wasThereBefore || later.reached(line) || slices.ContainsFunc(s.under, isStale)
	})
	later.note(given, added)
	later.isUnknown = later.isUnknown || p.fate != "" || p.overwrites
}

func (f *fileEdits) reached(line string) bool {
	return f.isUnknown || f.touched[line] || slices.ContainsFunc(f.fragments, func(part string) bool { return strings.Contains(line, part) })
}

// note takes the lines that an edit names, and those among them that it wrote.
func (f *fileEdits) note(given, added map[string]int) {
	// An edit of a few words names a path, the old words and the new.
	const linesOfSmallEdit, mostFragments = 4, 100
	for line, count := range given {
		isOnlyRepeated := added[line] > 0 && count > added[line]
		if isOnlyRepeated || line == "" {
			continue
		}
		f.touched[line] = true
		f.touched[strings.TrimSpace(strings.TrimPrefix(line, "-"))] = true // a patch's
		if len(given) <= linesOfSmallEdit && added[line] == 0 {
			f.fragments = append(f.fragments, line)
		}
	}
	f.isUnknown = f.isUnknown || len(f.fragments) > mostFragments
}

// overwrites reports whether a change doesn't say what it replaces: a file written whole, or a command that is no patch.
func overwrites(change chat.Change, purpose chat.Purpose) bool {
	before, after, holdsAdded := strings.Cut(change.Text, change.Added)
	rest := strings.TrimSpace(before + after)
	return holdsAdded && (purpose == chat.Shell || rest == "" || rest == change.Path)
}

func countLines(text string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		counts[strings.TrimSpace(line)]++
	}
	return counts
}
