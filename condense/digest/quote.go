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

// holdsName reports whether a text has a name such as loadAll, load_all or load.go.
func holdsName(text string) bool {
	isLower := func(c byte) bool { return c >= 'a' && c <= 'z' }
	isUpper := func(c byte) bool { return c >= 'A' && c <= 'Z' }
	isInWord := func(c byte) bool { return isLower(c) || isUpper(c) || (c >= '0' && c <= '9') }
	for at := 1; at < len(text); at++ {
		isJoint := strings.IndexByte("_./", text[at]) >= 0 && at+1 < len(text) && isInWord(text[at-1]) && isInWord(text[at+1])
		if isJoint || (isLower(text[at-1]) && isUpper(text[at])) {
			return true
		}
	}
	return false
}
