package condense

import "condenser/condense/excerpt"

// Redact replaces API keys, tokens, private keys and passwords. Hashes and identifiers stay.
func Redact(text string) string { return excerpt.Redact(text) }

// Shrink brings tool output within maxTokens: its head, error lines and tail, and the handle of the whole.
func Shrink(text string, maxTokens int, handle string) string {
	return excerpt.Shrink(text, maxTokens, handle)
}

// NarrativeRoom is how many tokens a model's narrative may take. In a small budget no other tokens say as much.
func NarrativeRoom(budget int) int {
	const useful, longest = 2000, 4000
	return min(budget/2, max(budget/5, useful), longest)
}
