package condense

import (
	"regexp"

	"condenser/condense/excerpt"
	"condenser/condense/ledger"
)

// plainer takes out of a title what would crowd out its words. Each replaces its match by its first group.
var plainer = []*regexp.Regexp{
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
	for _, clutter := range plainer {
		plain = clutter.ReplaceAllString(plain, "$1")
	}
	if title := Abridge(plain, length); title != "" {
		return title
	}
	return Abridge(redacted, length)
}
