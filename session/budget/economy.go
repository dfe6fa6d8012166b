package budget

import "condenser/internal/llm"

// This file is the arithmetic by which economy decides whether condensing now would lower the bill.

const (
	// A smaller context is left alone, whatever that costs. A warm cache raises the bar, and so does a turn under way,
	// whose work a condensation disturbs more than the start of the next.
	leastCold    = 60_000
	leastWarm    = 80_000
	leastMidTurn = 85_000

	usualTarget = 40_000
	// leastHistory is what a target leaves for the history beside a large system prompt.
	leastHistory = 12_000

	// A condensation must remove leastGain, and follow the last one by as much growth. With a warm cache it also waits leastRequests.
	leastGain     = 20_000
	leastRequests = 8

	// A task is taken to go on for as long as it has run, up to horizon requests: by then the context has grown back.
	horizon = 25
	// Reread is how much more an agent reads after a compaction, as real logs show it.
	Reread = 10_000
	// The chapters read about transcriptShare of what is folded, as tool output is cut short, and write chapterShare.
	transcriptShare, chapterShare = 0.75, 0.06
	// Now reads the chapters and the newest messages.
	nowInput, nowOutput = 15_000, 700
	// comesBack is the assumed chance that a pause ends.
	comesBack = 0.75
)

// usualPrices stand in for unknown ones. Only their proportions matter.
var usualPrices = llm.Prices{Input: 1, Output: 5, CacheRead: 0.1, CacheWrite: 1.25}

// economyTarget is the size to condense to, beside a system prompt and tools of the given size.
func economyTarget(fixed int) int { return max(usualTarget, fixed+leastHistory) }

// staked is the prices of a summary that is written during a pause, after which the human may not come back.
func staked(prices llm.Prices) llm.Prices {
	return llm.Prices{Input: prices.Input / comesBack, Output: prices.Output / comesBack}
}

// moment is a request that is about to go up.
type moment struct {
	// Tokens is its size, of which Fixed can't be condensed. After is what a condensation would leave.
	Tokens, Fixed, After int
	// Cold tells that the cache has expired, and HumanTurn that the human has just spoken.
	Cold, HumanTurn bool
	// Requests counts those of the task, and RequestsSince those since the last condensation, which left LastAfter.
	Requests, RequestsSince, LastAfter int

	Prices llm.Prices
	// SummaryPrices is zero where no summary is left to pay for.
	SummaryPrices llm.Prices
}

// Pays reports whether to condense.
func (m moment) Pays() bool {
	least := leastMidTurn
	switch {
	case m.Cold:
		least = leastCold
	case m.HumanTurn:
		least = leastWarm
	}
	tooSoon := m.Tokens < m.LastAfter+leastGain || (!m.Cold && m.LastAfter > 0 && m.RequestsSince < leastRequests)
	if m.Tokens < least || m.Tokens < m.After+leastGain || tooSoon {
		return false
	}
	removed := m.Tokens - m.After
	later := float64(min(m.Requests, horizon)) * dollars(removed-Reread, m.Prices.CacheRead)
	return m.Resend(removed)+later > m.Outlay()
}

// Resend is what it costs to send some tokens of the last request again.
func (m moment) Resend(tokens int) float64 {
	if m.Cold {
		return dollars(tokens, m.Prices.CacheWrite)
	}
	return dollars(tokens, m.Prices.CacheRead)
}

// Rebuild is the extra cost of writing the condensed context to the cache. A cold one is written in any case.
func (m moment) Rebuild() float64 {
	rewritten := m.After - m.Fixed
	return dollars(rewritten, m.Prices.CacheWrite) - m.Resend(rewritten)
}

// Outlay is all that a condensation costs: the rebuild, the summary and reading files again.
func (m moment) Outlay() float64 {
	removed := float64(m.Tokens - m.After)
	summary := llm.Usage{Input: int(removed*transcriptShare) + nowInput, Output: int(removed*chapterShare) + nowOutput}
	return m.Rebuild() + m.SummaryPrices.Dollars(summary) + dollars(Reread, m.Prices.CacheWrite)
}

func dollars(tokens int, perMillion float64) float64 { return float64(tokens) * perMillion / 1e6 }
