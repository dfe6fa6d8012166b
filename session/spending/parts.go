package spending

import (
	"condenser/internal/llm"
)

// The places of the parts in a report.
const (
	fixedAt = iota
	historyAt
	newAt
	expiredAt
	outputAt
)

func newParts() []Part {
	return []Part{
		fixedAt:   {Kind: FixedPrompt, Label: "Fixed prompt", Meaning: "The system prompt, tools and instruction files, which every call sends."},
		historyAt: {Kind: History, Label: "History read again", Meaning: "Earlier messages, which every later call sends again."},
		newAt:     {Kind: NewContent, Label: "New content", Meaning: "Messages, files and tool output, the first time that they are sent."},
		expiredAt: {Kind: ExpiredCaches, Label: "Expired caches", Meaning: "What was paid for in full again, because a pause outlasted the prompt cache."},
		outputAt:  {Kind: Output, Label: "Output", Meaning: "The model's replies and reasoning."},
	}
}

// split shares a call out among the parts. The cache holds the start of a prompt, so its reads are the first tokens.
// The prices are flat, and zero where unknown.
func (s step) split(parts []Part, prices llm.Prices) {
	readDollars := prices.Dollars(llm.Usage{Input: s.CacheRead, CacheRead: s.CacheRead, Fast: s.Fast})
	restDollars := prices.Dollars(llm.Usage{Input: s.Input - s.CacheRead, CacheWrite: s.CacheWrite, HourWrite: s.HourWrite, Fast: s.Fast})
	add := func(at, tokens int, dollars float64, of int) {
		if tokens > 0 {
			parts[at].Tokens += tokens
			parts[at].Dollars += dollars * float64(tokens) / float64(of)
		}
	}
	ends := []int{fixedAt: min(s.fixed, s.Input), historyAt: min(s.old, s.Input), newAt: s.Input}
	from := 0
	for at, to := range ends {
		read := max(0, min(to, s.CacheRead)-from)
		add(at, read, readDollars, s.CacheRead)
		if s.hasExpired && at != newAt {
			at = expiredAt
		}
		add(at, to-from-read, restDollars, s.Input-s.CacheRead)
		from = to
	}
	add(outputAt, s.Output, prices.Dollars(llm.Usage{Output: s.Output, Fast: s.Fast}), s.Output)
}
