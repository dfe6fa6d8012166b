package condense

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/condense/excerpt"
)

// Redact replaces API keys, tokens, private keys and passwords. Hashes and identifiers stay.
func Redact(text string) string { return excerpt.Redact(text) }

// Shrink brings tool output within maxTokens: its head, error lines and tail, and the handle of the whole.
func Shrink(text string, maxTokens int, handle string) string {
	return excerpt.Shrink(text, maxTokens, handle)
}

// NarrativeRoom is how many tokens of a budget the chapters may take together, and how many the page on where things stand.
// The chapters get what goes before them leaves: the human's turns, whose sizes are given, the last exchange, and the first lines of the lists.
func NarrativeRoom(budget int, humanTurns []int) (chapters, now int) {
	const usualPage, ofATurn, ofAllTurns, lastExchangeAndLists = 700, 200, 1400, 800
	now = min(budget/10, usualPage)
	human := 0
	for _, size := range humanTurns {
		human += min(size, ofATurn)
	}
	left := budget - now - min(human, ofAllTurns) - lastExchangeAndLists
	return min(max(left, budget*2/5), budget*2/3), now
}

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
