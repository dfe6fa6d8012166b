package digest

import (
	"regexp"
	"strings"

	"condenser/condense/prose"
)

// An outline follows the Markdown structure of a text, piece by piece.
type outline struct {
	// heading is the last heading, leadIn what introduces the list or the code at hand, and item the last of the outermost list.
	heading, leadIn, item prose.Piece
	// parents is what the line at hand stands under, and isBlock says that the line is an item, a row or code.
	parents []prose.Piece
	isBlock bool
	last    prose.Piece
}

var blockMark = regexp.MustCompile(`^(?:[-*+•] |\d+[.)] |\|)`)

// place returns the pieces without which the next one would be misread. Some may be empty.
func (o *outline) place(p prose.Piece, text string) []prose.Piece {
	words, before := p.In(text), o.last
	gap := text[before.End:p.Start]
	o.last = p
	startsLine := before.End == 0 || strings.Contains(gap, "\n")
	if startsLine {
		o.startLine(p, words, gap != "" && !strings.HasSuffix(gap, "\n"))
	}
	if !o.isBlock && isLeadIn(words) {
		o.leadIn = p
	}
	if !startsLine && leansBack(words) {
		return append([]prose.Piece{before}, o.parents...)
	}
	return o.parents
}

func (o *outline) startLine(p prose.Piece, words string, isIndented bool) {
	o.isBlock = p.Fenced || blockMark.MatchString(words)
	switch {
	case !o.isBlock && isHeading(words):
		o.parents, o.heading, o.leadIn, o.item = nil, p, prose.Piece{}, prose.Piece{}
	case !o.isBlock:
		o.parents, o.leadIn, o.item = []prose.Piece{o.heading}, prose.Piece{}, prose.Piece{}
	case p.Fenced || (isIndented && o.item != prose.Piece{}):
		o.parents = []prose.Piece{o.heading, o.leadIn, o.item}
	default:
		o.parents, o.item = []prose.Piece{o.heading, o.leadIn}, p
	}
}

// introduces reports whether a piece is the heading or the lead-in at hand.
func (o *outline) introduces(p prose.Piece) bool { return p == o.heading || p == o.leadIn }

// isHeading counts a bold line, unless it only leads in to a list.
func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") || (strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**") && !isLeadIn(line))
}

// leansBack reports whether a sentence is too slight to name its own subject, as "It does nothing." is.
func leansBack(words string) bool {
	const longest = 32
	return len(words) <= longest && !holdsName(words)
}

func isLeadIn(text string) bool { return strings.HasSuffix(strings.TrimRight(text, "*"), ":") }
