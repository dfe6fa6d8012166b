package ledger

import (
	"regexp"
	"strings"

	"condenser/condense/names"
)

// An outline follows the Markdown structure of a text, piece by piece.
type outline struct {
	// heading is the last heading, leadIn what introduces the list or the code at hand, and item the last of the outermost list.
	heading, leadIn, item piece
	// parents is what the line at hand stands under, and isBlock says that the line is an item, a row or code.
	parents []piece
	isBlock bool
	last    piece
}

var blockMark = regexp.MustCompile(`^(?:[-*+•] |\d+[.)] |\|)`)

// place returns the pieces without which the next one would be misread. Some may be empty.
func (o *outline) place(p piece, text string) []piece {
	words, before := p.in(text), o.last
	gap := text[before.end:p.start]
	o.last = p
	startsLine := before.end == 0 || strings.Contains(gap, "\n")
	if startsLine {
		o.startLine(p, words, gap != "" && !strings.HasSuffix(gap, "\n"))
	}
	if !o.isBlock && isLeadIn(words) {
		o.leadIn = p
	}
	if !startsLine && leansBack(words) {
		return append([]piece{before}, o.parents...)
	}
	return o.parents
}

func (o *outline) startLine(p piece, words string, isIndented bool) {
	o.isBlock = p.fenced || blockMark.MatchString(words)
	switch {
	case !o.isBlock && isHeading(words):
		o.parents, o.heading, o.leadIn, o.item = nil, p, piece{}, piece{}
	case !o.isBlock:
		o.parents, o.leadIn, o.item = []piece{o.heading}, piece{}, piece{}
	case p.fenced || (isIndented && o.item != piece{}):
		o.parents = []piece{o.heading, o.leadIn, o.item}
	default:
		o.parents, o.item = []piece{o.heading, o.leadIn}, p
	}
}

// introduces reports whether a piece is the heading or the lead-in at hand.
func (o *outline) introduces(p piece) bool { return p == o.heading || p == o.leadIn }

// isHeading counts a bold line, unless it only leads in to a list.
func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") || (strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**") && !isLeadIn(line))
}

// leansBack reports whether a sentence is too slight to name its own subject, as "It does nothing." is.
func leansBack(words string) bool {
	const longest = 32
	return len(words) <= longest && !holdsName(words)
}

func holdsName(text string) bool {
	for range names.In(text) {
		return true
	}
	return false
}
