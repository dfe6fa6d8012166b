package session

import (
	"cmp"
	"time"

	"condenser/experiments"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/session/economy"
)

// Economy is what a status says of the prompt cache, and of condensing for money's sake.
type Economy struct {
	Enabled      bool        `json:"enabled"`
	CacheSeconds int         `json:"cacheSeconds"`
	CacheSource  CacheSource `json:"cacheSource"`
	// These estimate what economy would have done while it was off. The saving is nil where prices are unknown.
	WouldHaveCondensed    int      `json:"wouldHaveCondensed"`
	WouldHaveSavedDollars *float64 `json:"wouldHaveSavedDollars"`
}

// request is a context that this process has handed out. It is put on record once it is known to have been answered.
type request struct {
	at time.Time
	// pause is the time since the request before.
	pause  time.Duration
	moment economy.Moment
	// condensedFrom is its size before the condensation that was made for it, if one was.
	condensedFrom int
	tip           int
	recorded      bool
}

// usesEconomy holds for a paused task too.
func usesEconomy(settings experiments.Settings) bool {
	return settings.AutoCondenseContext && settings.Economy
}

func (t *task) economyStatus(p policy) Economy {
	lifetime, source := t.cacheLifetime(p.settings)
	status := Economy{Enabled: usesEconomy(p.settings), CacheSeconds: int(lifetime.Seconds()), CacheSource: source}
	status.WouldHaveCondensed, status.WouldHaveSavedDollars = t.wouldHaveSaved()
	return status
}

func (t *task) wouldHaveSaved() (condensations int, dollars *float64) {
	shadow := t.head.Shadow
	switch {
	case shadow.Condensations == 0:
		return 0, new(0.0)
	case t.prices() == nil:
		return shadow.Condensations, nil
	}
	return shadow.Condensations, new(shadow.Saved)
}

func (t *task) economyCause(p policy) Cause {
	switch moment := t.moment(p); {
	case !moment.Pays():
		return ""
	case moment.Cold:
		return CauseColdCache
	}
	return CauseSaving
}

// coldStart reports whether economy wants this very request condensed, as the next will find the cache warm again.
func (t *task) coldStart(p policy) bool {
	return p.settings.Economy && t.cacheIsCold(p.settings) && t.economyCause(p) != ""
}

// summaryPrices are zero for the builtin. An unknown model is taken to cost what the agent's does.
func (t *task) summaryPrices(agent llm.Prices) llm.Prices {
	s := t.summarizer()
	if s.connect == nil {
		return llm.Prices{}
	}
	return *cmp.Or(s.prices(), &agent)
}

// moment describes the context as a request that is about to go up.
func (t *task) moment(p policy) economy.Moment {
	m := economy.Moment{
		Tokens: t.tokens(), Fixed: p.fixed, After: min(p.target, economy.Target(p.fixed)),
		Cold: t.cacheIsCold(p.settings), Prices: *cmp.Or(t.prices(), &economy.UsualPrices),
	}
	// A request that meets a cold cache goes at once, with whatever summary there is.
	if !m.Cold && t.summaryState() == summaryNone {
		m.SummaryPrices = t.summaryPrices(m.Prices)
	}
	condensedAt := 0
	if active := t.active(); active != nil {
		condensedAt, m.LastAfter = active.Length, active.TokensAfter
	}
	fresh, wasReply := 0, false
	for at, number := range t.branch {
		node := t.node(number)
		isReply := node.Role == chat.Assistant
		if isReply && !wasReply {
			m.Requests++
			if at >= condensedAt {
				m.RequestsSince++
			}
		}
		wasReply = isReply
		if isReply {
			fresh, m.HumanTurn = 0, false
		} else {
			fresh, m.HumanTurn = fresh+node.Size.Total(), m.HumanTurn || node.Size.Human > 0
		}
	}
	// What has just arrived stays whole, however large, beside at least half the usual history.
	m.After = max(m.After, (m.Fixed+m.After)/2+t.scale(fresh))
	return m
}

// noteRequest is called as a context is handed out. A client may ask for the same one twice.
func (t *task) noteRequest(made *Condensation) {
	now, p := time.Now(), t.policy()
	if t.lastRequest.tip == t.head.Tip && made == nil {
		t.lastRequest.at = now
		return
	}
	next := request{at: now, moment: t.moment(p), tip: t.head.Tip}
	if used := t.cacheUsedAt(); !used.IsZero() {
		next.pause = now.Sub(used)
	}
	if made != nil {
		next.condensedFrom = made.TokensBefore
	}
	t.lastRequest = next
	t.watchForPause(p)
}

// recordRequest stores when the cache was last used, and follows what economy would have done instead.
func (t *task) recordRequest() {
	sent := &t.lastRequest
	if sent.at.IsZero() || sent.recorded {
		return
	}
	sent.recorded, t.head.Cache.UsedAt = true, sent.at.UTC()
	t.head.ColdSaved += t.coldSaving(sent.moment)
	if usesEconomy(t.settings()) {
		t.head.Shadow.Tokens, t.head.Shadow.Real = sent.moment.Tokens, sent.moment.Tokens
		return
	}
	t.head.Shadow = storedShadow(economy.Shadow(t.head.Shadow).Follow(sent.moment, sent.condensedFrom))
}

// coldSaving is what the condensations in force spare a request, beyond what they would with a warm cache.
func (t *task) coldSaving(sent economy.Moment) float64 {
	removed := 0
	for _, r := range t.inForce() {
		removed += r.TokensBefore - r.TokensAfter
	}
	warm := sent
	warm.Cold = false
	return sent.Resend(removed) - warm.Resend(removed)
}

// cost bills the calls since the last condensation. While the prompt cache is warm, the new context must be
// written to it where the old one would have been read. Each later turn reads less.
func (t *task) cost(before, after int) storedCost {
	cost := storedCost{storedSpend: t.head.Unbilled}
	if cost.Calls == 0 {
		cost.Dollars = new(0.0)
	}
	if prices := t.prices(); prices != nil {
		moment := economy.Moment{Fixed: t.estimate(t.view.fixed), After: after, Cold: t.cacheIsCold(t.settings()), Prices: *prices}
		cost.CacheRebuildDollars = new(moment.Rebuild())
		cost.SavingPerTurnDollars = new(prices.Dollars(llm.Usage{Input: before - after, CacheRead: before - after}))
	}
	return cost
}
