package digest

import (
	"regexp"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/prose"
)

// Quote words some sentences of one passage, with their headings and with a mark wherever words are left out.
func Quote(sentences []*Sentence) string {
	var pieces []prose.Piece
	for _, s := range sentences {
		pieces = append(append(pieces, s.under...), s.piece)
	}
	of := sentences[0].Of
	text, lineBreak := prose.Join(of.Text, pieces, " … "), " ¶ "
	if of.Source.isProse() {
		text = excerpt.Redact(Unmarked(text)) // markup may have stood between a secret and its name
	}
	if of.Source.IsSaid() {
		lineBreak = "\n"
	}
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return excerpt.Escape(strings.Join(lines, lineBreak))
}

// markup matches a span of code, or else bold text. Stars inside code are part of it.
var markup = regexp.MustCompile("`[^`\n]+`|\\*\\*[^\\s*/.,)][^*\n]*\\*\\*")

// fileLink is a link to a local file, whose label says as much as its target.
var fileLink = regexp.MustCompile(`\[([^\[\]\n]+\.\w+)\]\(/[^()\s]+\)`)

// Unmarked drops Markdown's bold, the targets of links to files, and the backticks around what is plainly a name.
func Unmarked(text string) string {
	return markup.ReplaceAllStringFunc(fileLink.ReplaceAllString(text, "$1"), func(span string) string {
		if span[0] == '*' {
			return Unmarked(strings.Trim(span, "*"))
		}
		if !strings.Contains(span, " ") && holdsName(span) {
			return strings.Trim(span, "`")
		}
		return span
	})
}

var nameInCode = regexp.MustCompile(`[a-z][A-Z]|\w[_./]\w`)

func holdsName(text string) bool { return nameInCode.MatchString(text) }
