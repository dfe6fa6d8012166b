package prose

import (
	"sort"
	"strings"
)

// A rule such as "db/*.sql -> read-only!" is too full of signs to read as prose.
// What gives it away inside a paste is that it does not start as the lines around it do.

// lines are pieces that are whole lines, in order.
type lines []Piece

func (l lines) holds(p Piece) bool {
	at := sort.Search(len(l), func(i int) bool { return l[i].End >= p.End })
	return at < len(l) && l[at].Start <= p.Start
}

// oddLines returns the lines with some words in them that break a run of lines which start alike.
// Where there are many, they are the paste's own.
func oddLines(text string) lines {
	const run, most = 3, 4
	var all lines
	var leads []string
	at := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			all, leads = append(all, Piece{Start: at, End: at + len(line)}), append(leads, leadOf(line))
		}
		at += len(line)
	}
	breaksRun := func(i, from int) bool {
		if from < 0 || from+run > len(leads) {
			return false
		}
		for _, lead := range leads[from : from+run] {
			if lead != leads[from] || lead == leads[i] {
				return false
			}
		}
		return true
	}
	var odd lines
	for i, line := range all {
		if leads[i] != indented && (breaksRun(i, i-run) || breaksRun(i, i+1)) && hasWords(line.In(text)) {
			odd = append(odd, line)
		}
	}
	if len(odd) > most {
		return nil
	}
	return odd
}

const indented = " "

// leadOf is the shape of a line's first word.
func leadOf(line string) string {
	if line[0] == ' ' || line[0] == '\t' {
		return indented
	}
	word, _, _ := strings.Cut(line, " ")
	return Shape(word)
}

func hasWords(line string) bool {
	const fewestFields = 3
	line = strings.TrimSpace(line)
	fields := strings.Fields(line)
	opensBlock := strings.ContainsAny(line[len(line)-1:], "{([:")
	if len(fields) < fewestFields || len(line) > LongestPiece || opensBlock {
		return false
	}
	for _, field := range fields {
		if word := strings.Trim(field, ".,;:!?"); len(word) > 1 && !strings.ContainsFunc(word, isNoLetter) && strings.Trim(word, "-") != "" {
			return true
		}
	}
	return false
}
