package ledger

import (
	"regexp"
	"strings"
)

// An outline follows the Markdown structure of a text, piece by piece.
type outline struct {
	// heading is the last heading or lead-in, until a paragraph follows. item is the last item of the outermost list.
	heading, item piece
	// parents is what the line at hand stands under, and isBlock says that the line is an item, a row or code.
	parents []piece
	isBlock bool
	// read is where the last piece ended.
	read int
}

var blockMark = regexp.MustCompile(`^(?:[-*+•] |\d+[.)] |\|)`)

// place returns what a piece stands under, of which some may be empty. A paragraph stands alone.
func (o *outline) place(p piece, text string) []piece {
	words, gap := p.in(text), text[o.read:p.start]
	startsLine := o.read == 0 || strings.Contains(gap, "\n")
	isIndented := gap != "" && !strings.HasSuffix(gap, "\n")
	o.read = p.end
	if startsLine {
		o.isBlock = p.fenced || blockMark.MatchString(words)
		switch {
		case !o.isBlock:
			o.parents, o.heading, o.item = nil, piece{}, piece{}
		case p.fenced || (isIndented && o.item != piece{}):
			o.parents = []piece{o.heading, o.item}
		default:
			o.parents, o.item = []piece{o.heading}, p
		}
	}
	if !o.isBlock && (isLeadIn(words) || (startsLine && isHeading(words))) {
		o.heading = p
	}
	return o.parents
}

func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") || (strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**"))
}
