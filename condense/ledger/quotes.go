package ledger

import (
	"path"
	"regexp"
	"strings"

	"condenser/condense/excerpt"
)

// gatherExcerpts makes an entry for each folded edit, output and report from which lines may be picked.
func (d *draft) gatherExcerpts() {
	for _, f := range d.facts {
		if p := d.passages[f.order]; p != nil && p.source.isExcerpted() && f.at < d.Cut {
			f.section = excerpts
			d.entries[excerpts] = append(d.entries[excerpts], &entry{fact: f})
		}
	}
}

// maybeSecret is a value that redaction has too little to go on for: one on its own, or a plain word under a secret's name.
var maybeSecret = regexp.MustCompile(`^\W?[\w+@!$%-]+\W?$|(?i:password|passwd|secret|token|key)\W{0,3}[:=]\W{0,4}[[:alnum:]+/-]{8,}\W{0,3}$`)

func (s *sentence) mayBeSecret() bool {
	return !s.of.source.isProse() && maybeSecret.MatchString(s.text)
}

// quoteLead says where an entry's sentences come from. After a colon, they would read as the reason for a verdict.
func (d *draft) quoteLead(e *entry) string {
	const longestName = 20
	switch {
	case e.section != excerpts:
		return "[" + e.handle + "] "
	case d.passages[e.order].source == written:
		return "- " + e.handle + " edit of " + excerpt.Line(path.Base(e.key), longestName) + ": "
	case d.ranAgain[e.order]:
		return "- " + d.call(e, brief) + beforeLaterWork + " → " + e.verdict() + " | "
	}
	return "- " + d.call(e, brief) + " → " + e.verdict() + " | "
}

// joinQuotes words some sentences of one passage.
func (d *draft) joinQuotes(taken []*sentence) string {
	of := taken[0].of
	return d.wordQuote(of, join(of.text, piecesIn(taken), " … "))
}

// piecesIn returns the pieces of some sentences, and their headings.
func piecesIn(sentences []*sentence) []piece {
	var pieces []piece
	for _, s := range sentences {
		pieces = append(pieces, s.under...)
		pieces = append(pieces, s.piece)
	}
	return pieces
}

// wordQuote leaves out of a quotation what only formats it.
func (d *draft) wordQuote(of *passage, text string) string {
	if of.source.isProse() {
		text = excerpt.Redact(unmarked(text)) // markup may have stood between a secret and its name
	}
	lineBreak := "\n"
	if of.source.isExcerpted() {
		lineBreak = " ¶ "
	}
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return excerpt.Escape(d.paths.shorten(strings.Join(lines, lineBreak)))
}

// markup matches a span of code, or else bold text. Stars inside code are part of it.
var markup = regexp.MustCompile("`[^`\n]+`|\\*\\*[^\\s*/.,)][^*\n]*\\*\\*")

// unmarked drops Markdown's bold, and the backticks around what is plainly a name. They take a tenth of the tokens.
func unmarked(text string) string {
	return markup.ReplaceAllStringFunc(text, func(span string) string {
		if span[0] == '*' {
			return unmarked(strings.Trim(span, "*"))
		}
		if !strings.Contains(span, " ") && holdsName(span) {
			return strings.Trim(span, "`")
		}
		return span
	})
}
