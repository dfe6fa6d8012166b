package budget

import "condenser/internal/llm"

// This file is the arithmetic by which economy decides whether condensing now would lower the bill.

const (
	// A condensation must remove this much, and follow the last one by as much growth. A warm cache raises the bar,
	// and so does a turn under way, whose work a condensation disturbs more than the start of the next.
	leastCold    = 12_000
	leastWarm    = 25_000
	leastMidTurn = 30_000
	// With a warm cache it also waits for so many requests.
	leastRequests = 8

	// economyHistory is what is left of the history. The quiz is measured at this size.
	economyHistory = 10_000
	// EconomyMidTurn is the least history at which economy condenses while a turn is under way.
	EconomyMidTurn = economyHistory + leastMidTurn

	// A task is taken to go on for as long as it has run, up to horizon requests: by then the context has grown back.
	horizon = 60
	// Reread is how much more an agent reads after a compaction, as real logs show it.
	Reread = 10_000
	// The chapters read about transcriptShare of what is folded, as tool output is cut short, and write chapterShare.
	transcriptShare, chapterShare = 0.75, 0.06
	// Now reads the chapters and the newest messages.
	nowInput, nowOutput = 10_000, 700
	// comesBack is the assumed chance that a pause ends.
	comesBack = 0.75
)

// usualPrices stand in for unknown ones. Only their proportions matter.
var usualPrices = llm.Prices{Input: 1, Output: 5, CacheRead: 0.1, CacheWrite: 1.25}

// economyTarget is the size to condense to, beside a system prompt and tools of the given size.
func economyTarget(fixed int) int { return fixed + economyHistory }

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

// Pays reports whether a condensation would save more than its rebuild, its summary and reading again cost.
func (m moment) Pays() bool {
	least := leastMidTurn
	switch {
	case m.Cold:
		least = leastCold
	case m.HumanTurn:
		least = leastWarm
	}
	tooSoon := !m.Cold && m.LastAfter > 0 && m.RequestsSince < leastRequests
	if m.Tokens < max(m.After, m.LastAfter)+least || tooSoon {
		return false
	}
	removed := m.Tokens - m.After
	later := float64(min(m.Requests, horizon)) * dollars(removed-Reread, m.Prices.CacheRead)
	summary := m.Summary()
	if m.Cold {
		// It is written during the pause, after which the human may not come back.
		summary /= comesBack
	}
	return m.Resend(removed)+later > m.Rebuild()+summary+dollars(Reread, m.Prices.CacheWrite)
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

// Summary is what a model is paid for its part.
func (m moment) Summary() float64 {
	removed := float64(m.Tokens - m.After)
	return m.SummaryPrices.Dollars(llm.Usage{Input: int(removed*transcriptShare) + nowInput, Output: int(removed*chapterShare) + nowOutput})
}

func dollars(tokens int, perMillion float64) float64 { return float64(tokens) * perMillion / 1e6 }
