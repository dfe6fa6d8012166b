package budget

import (
	"cmp"

	"condenser/internal/llm"
	"condenser/session/archive"
)

// This file applies the economy's arithmetic to a task.

// UsesEconomy holds for a paused task too.
func (f *Facts) UsesEconomy() bool { return f.Settings.AutoCondenseContext && f.Settings.Economy }

// moment describes the context as a request that is about to go up.
func (b *Budget) moment() moment {
	prices, after := b.weights(), leftBy(min(b.Target, economyTarget(b.Fixed)), b.Fixed, b.Scale(b.Pace.Arrived))
	m := moment{
		Tokens: b.Tokens(), Fixed: b.Fixed, After: after, Cold: b.CacheIsCold(), HumanTurn: b.Pace.HumanTurn,
		Requests: b.Pace.Requests, RequestsSince: b.Pace.RequestsSince, LastAfter: b.Pace.LastAfter, Prices: prices.At(b.Tokens()),
	}
	if !b.Summary.Exists {
		m.SummaryPrices = b.summaryPrices(prices)
	}
	return m
}

// leftBy is the size that a condensation leaves. What has just arrived stays whole, however large, beside at least half the usual history.
func leftBy(target, fixed, arrived int) int { return max(target, (fixed+target)/2+arrived) }

// summaryPrices takes a model of unknown price to cost what the agent's does. A summary's calls are too small for a higher tier.
func (f *Facts) summaryPrices(agents llm.Prices) llm.Prices {
	if !f.Summary.UsesModel {
		return llm.Prices{}
	}
	return cmp.Or(f.Summary.Prices, &agents).At(0)
}

func (b *Budget) economyCause() archive.Cause {
	switch now := b.moment(); {
	case b.idlePays():
		return archive.CauseIdle
	case !now.Pays():
		return ""
	case now.Cold:
		return archive.CauseColdCache
	}
	return archive.CauseSaving
}

// summaryPays reports whether economy will want a summary at the human's next turn.
func (b *Budget) summaryPays() bool {
	if !b.Settings.Economy || b.CacheIsCold() {
		return false
	}
	next := b.moment()
	next.HumanTurn, next.Cold = true, !b.cacheUsedAt().IsZero() && b.UntilLongPause() <= 0
	return next.Pays()
}

// AfterAnswer notes that the provider answered, and so that any overflow is behind us.
// With isFirst, it is the first word of the LastRequest, which is then put on record. spent is as in Net.
func (f Facts) AfterAnswer(isFirst bool, spent archive.Calls) archive.Meter {
	f.Recovered, f.Retries = f.Recovered+f.Retries, 0
	if sent := f.LastRequest; isFirst && !sent.At.IsZero() {
		f.Cache.UsedAt = sent.At.UTC()
		f.tally(sent, spent)
	}
	return f.Meter
}
