package condense

import "condenser/condense/excerpt"

// Redact replaces API keys, tokens, private keys and passwords. Hashes and identifiers stay.
func Redact(text string) string { return excerpt.Redact(text) }

// Shrink brings tool output within maxTokens: its head, error lines and tail, and the handle of the whole.
func Shrink(text string, maxTokens int, handle string) string {
	return excerpt.Shrink(text, maxTokens, handle)
}

// NarrativeRoom is how many tokens a model's narrative may take. One within it is never cut.
func NarrativeRoom(budget int) int {
	const longest = 4000
	return min(budget/5, longest)
}
