package budget

import (
	"cmp"
	"slices"

	"condenser/internal/llm"
	"condenser/session/archive"
)

// This file keeps a task's bill: its requests as they went, beside simulations of the agent alone and of economy.
// All three are priced by one rule, so that they differ only by what was condensed.

// sentOf measures a context as it is handed out. A condensation that an agent has yet to take is no part of it.
func (b *Budget) sentOf(s *archive.Snapshot) (sent archive.Sent, byCommand bool) {
	sent = archive.Sent{Tokens: b.Tokens(), InForce: s.ActiveNumber(), AgentCompactions: b.AgentCompactions}
	for at, made := range s.InForce() {
		if b.Pending && sent.InForce > b.Hosting.Given {
			sent.Tokens, sent.InForce = sent.Tokens+made.Saved(), made.Previous
			continue
		}
		sent.Removed += made.Saved()
		if made.Method == archive.MethodAgent {
			sent.AgentRemoved += made.TokensBefore - made.TokensAfter
			sent.AgentCompactions++
		}
		byCommand = byCommand || (at == 0 && s.IsHosted() && made.Trigger == archive.TriggerManual)
	}
	return sent, byCommand
}

// IsUnrecorded reports whether condensed requests went up of which the bill knows nothing.
func IsUnrecorded(s *archive.Snapshot) bool {
	if bill := s.Meter().Bill; bill.Real.Requests > 0 {
		return bill.Unrecorded
	}
	asked, replied := s.BeforeLastReply()
	return replied && slices.ContainsFunc(s.Condensations(), func(made archive.Condensation) bool { return made.Saved() != 0 && made.Length <= asked })
}

// tally enters a request that was answered. spent is what the task's summaries have cost so far.
func (f *Facts) tally(r Request, spent archive.Calls) {
	bill := &f.Bill
	if bill.Real.Requests == 0 {
		f.openBill(r, spent)
	}
	last, sent := bill.Last, r.sent
	byAgent := sent.AgentCompactions > last.AgentCompactions
	isRebuilt := byAgent || sent.InForce != last.InForce
	step := Step{
		Grown: sent.Whole() - last.Whole(), Fixed: r.fixed, Cold: r.isCold, HumanTurn: r.isHumanTurn, Prices: f.Prices(),
		// A late summary, or a condensed message that was written again, takes little more away.
		Compacted: byAgent || (isRebuilt && sent.Removed-last.Removed > last.Tokens/4),
	}
	if byAgent {
		step.call(&bill.Real, last.Tokens, step.cachedOf(last.Tokens, false), OwnSummary)
	}
	step.send(&bill.Real, sent.Tokens, step.cachedOf(last.Tokens, isRebuilt))

	// An agent that was as full as the real one would have compacted with it, and so would one whose user asked for that.
	isTold := (byAgent && bill.Alone.Tokens >= last.Tokens) || (r.byCommand && sent.InForce > last.InForce)
	if sent.Removed != 0 {
		alone := f.simulation(AgentAlone, bill.Alone)
		alone.add(step, isTold)
		bill.Alone = alone.Course
	} else {
		// With nothing of Condenser's in force, the real context is that of the agent alone.
		before := bill.Alone.Tokens
		if byAgent && isTold {
			step.call(&bill.Alone, before, step.cachedOf(before, false), OwnSummary)
		}
		step.send(&bill.Alone, sent.Tokens, step.cachedOf(before, byAgent || (isRebuilt && last.Removed == 0)))
		bill.Alone.LastAfter, bill.Alone.Unread = 0, 0
	}
	if step.Prices == nil && (sent.Removed != 0 || last.Removed != 0) {
		bill.Unpriced = cmp.Or(f.Model.ID, "the agent's model")
	}

	if f.UsesEconomy() {
		bill.Economy = withSummaries(bill.Real, spent)
	} else {
		economy := f.simulation(WithEconomy, bill.Economy)
		economy.Add(step)
		bill.Economy = economy.Course
	}
	bill.Last = sent
}

// openBill starts from the context that the first request would have had uncondensed, and takes that to be in the cache.
// One that the agent would have compacted long before is taken at its real size.
func (f *Facts) openBill(r Request, spent archive.Calls) {
	before := r.sent
	if whole := before.Tokens + before.Removed; before.Removed != 0 && whole < f.simulation(AgentAlone, archive.Course{}).agentLimit() {
		before.Tokens, before.Removed = whole, 0
	}
	if r.sent.Removed != 0 {
		before.InForce = 0
	}
	start := archive.Course{Tokens: before.Tokens}
	f.Bill = archive.Bill{Real: start, Alone: start, Economy: withSummaries(start, spent), Last: before, Unrecorded: r.followsUnrecorded}
}

// withSummaries adds what real summaries cost to a course.
func withSummaries(c archive.Course, spent archive.Calls) archive.Course {
	c.InputTokens += spent.InputTokens
	if spent.Dollars == nil {
		c.Unpriced = true
	} else {
		c.Dollars += *spent.Dollars
	}
	return c
}

// Net is what a task has gained against its agent's own compaction, with the summaries that it has paid for. A loss is negative.
// The dollars are nil where a price is unknown.
func (f *Facts) Net(spent archive.Calls) (inputTokens int, dollars *float64) {
	paid := withSummaries(f.Bill.Real, spent)
	if f.Bill.Unpriced == "" && spent.Dollars != nil {
		dollars = new(f.Bill.Alone.Dollars - paid.Dollars)
	}
	return f.Bill.Alone.InputTokens - paid.InputTokens, dollars
}

// WouldHaveSaved estimates what economy would have done since it was last on, beside what the task did.
// The saving is nil where prices are unknown.
func (f *Facts) WouldHaveSaved(spent archive.Calls) (condensations int, dollars *float64) {
	economy, paid := f.Bill.Economy, withSummaries(f.Bill.Real, spent)
	switch {
	case economy.Early == 0:
		return 0, new(0.0)
	case economy.Unpriced, paid.Unpriced, f.Summary.UsesModel && f.Summary.Prices == nil:
		return economy.Early, nil
	}
	return economy.Early, new(paid.Dollars - economy.Dollars)
}

// Cost bills some calls to a condensation. While the prompt cache is warm, the new context must be
// written to it where the old one would have been read. Each later turn reads less.
func (f *Facts) Cost(calls archive.Calls, before, after int) archive.Cost {
	cost := archive.Cost{Calls: calls.Plus(archive.Calls{})}
	if prices := f.Prices(); prices != nil {
		reading := func(tokens int) float64 { return prices.Dollars(llm.Usage{Input: tokens, CacheRead: tokens}) }
		cost.CacheRebuildDollars = new(moment{Fixed: f.Estimate(f.Local.Fixed), After: after, Cold: f.CacheIsCold(), Prices: prices.At(after)}.Rebuild())
		cost.SavingPerTurnDollars = new(reading(before) - reading(after))
	}
	return cost
}
