package condense

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/condense/excerpt"
	"condenser/condense/ledger"
)

// Redact replaces API keys, tokens, private keys and passwords. Hashes and identifiers stay.
func Redact(text string) string { return excerpt.Redact(text) }

// Abridge returns the start of a text in so many characters, on one line and free of control characters.
func Abridge(text string, length int) string {
	text = strings.TrimSpace(text)
	start := text[:min(len(text), length*utf8.UTFMax*2)]
	runes := []rune(strings.Join(strings.FieldsFunc(start, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	if len(runes) > length || len(start) < len(text) {
		return string(runes[:min(len(runes), length-1)]) + "…"
	}
	return string(runes)
}

// clutterPatterns takes out of a title what would crowd out its words. Each replaces its match by its first group.
var clutterPatterns = []*regexp.Regexp{
	// A block of code, a tag, and the marks of a heading, a quotation, a list or emphasis.
	regexp.MustCompile("(?s)```.*?(?:```|$)()"),
	regexp.MustCompile("(?m)</?[a-z][a-z_-]*>|^[ \t]*(?:#+|>|[-*]) |\\*\\*|`()"),
	// A link's address, an address's scheme and path, and a path's folders.
	regexp.MustCompile(`\[([^\]\n]*)\]\([^)\s]*\)`),
	regexp.MustCompile(`https?://([^/\s]+)\S*`),
	regexp.MustCompile(`\B~?/(?:[\w.-]+/){2,}\b|@?(?:[\w.-]+/){2,}([\w-]+\.\w+)`),
}

// Title is the start of a request in plain words: redacted, on one line, and within a number of characters.
func Title(request string, length int) string {
	const reach = 4000
	redacted := excerpt.Redact(excerpt.Plain(ledger.PastedRequest(request)))
	plain := redacted[:min(len(redacted), reach)]
	for _, clutter := range clutterPatterns {
		plain = clutter.ReplaceAllString(plain, "$1")
	}
	if title := Abridge(plain, length); title != "" {
		return title
	}
	return Abridge(redacted, length)
}
