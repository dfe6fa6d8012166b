package rpc_test

import (
	"testing"

	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/report"
)

// billedAgent has sent one request of about 100k tokens, and has then been condensed by hand.
func billedAgent(t *testing.T, model string) (*agent, report.Condensation) {
	a := open(t, start(t, nil), wire.Anthropic, 200_000)
	a.do("task/open", object{"model": object{"id": model, "contextWindow": 200_000}})
	a.grow(100_000, 4000)
	a.asks(1)
	equal(t, "before any condensation", a.status().Net.Verdict, report.VerdictEven)
	return a, a.condense()
}

// asks makes requests whose replies add next to nothing.
func (a *agent) asks(requests int) {
	for range requests {
		a.prepare()
		a.add(a.exchange(1)...)
	}
}

func millionths(net report.Net) int { return int(*net.Dollars * 1e6) }

func TestACondensationIsALossUntilItHasPaidBack(t *testing.T) {
	a, made := billedAgent(t, "claude-haiku-4-5")
	a.asks(1)
	// The rebuild costs $1.25 a million tokens, where all of the old context would have been read at $0.10.
	first, want := a.status().Net, made.TokensBefore/10-made.TokensAfter*5/4
	within(t, "after one request", millionths(first), want-200, want+200)
	contains(t, first.Text, "not paid back yet", "an estimated loss of $0.0", "the agent's own compaction")

	restarted := a.moved(rpctest.Options{})
	restarted.asks(10)
	stats := ask[report.Stats](restarted, "store/stats", nil)
	want += 10 * (made.TokensBefore - made.TokensAfter) / 10
	within(t, "ten requests after a restart", millionths(stats.Net), want-1000, want+1000)
	equal(t, "verdict", stats.Net.Verdict, report.VerdictSaving)
	equal(t, "in the status", restarted.status().Net.Text, stats.Net.Text)
	within(t, "before the rebuild", int((*stats.SavedDollars-*stats.CacheRebuildDollars)*1e6), millionths(stats.Net)-1, millionths(stats.Net)+1)
}

func TestAnUndoOrARewindKeepsWhatWasLost(t *testing.T) {
	for method, params := range map[string]object{"context/undo": nil, "task/rewind": {"length": 5}} {
		a, _ := billedAgent(t, "claude-haiku-4-5")
		a.asks(1)
		before := a.status().Net
		a.do(method, params)
		a.asks(1)
		after := a.status().Net
		equal(t, method, after.Verdict, report.VerdictLoss)
		within(t, "the second rebuild", millionths(after), millionths(before)-130_000, millionths(before))
		a.asks(3)
		within(t, "later requests", millionths(a.status().Net), millionths(after)-1, millionths(after)+1)
	}
}

func TestAnUnknownPriceGivesTokensAndIsLeftOutOfASum(t *testing.T) {
	a, _ := billedAgent(t, "claude-haiku-9")
	a.asks(2)
	stats := ask[report.Stats](a, "store/stats", nil)
	equal(t, "dollars", [...]*float64{stats.Net.Dollars, stats.SavedDollars, stats.CacheRebuildDollars}, [3]*float64{})
	contains(t, stats.Net.Text, "unknown, as the price of claude-haiku-9 is not known", "k fewer input tokens")

	known := open(t, a.Sidecar, wire.Responses, 200_000)
	known.do("task/open", object{"model": object{"id": "claude-haiku-4-5"}})
	known.grow(100_000, 4000)
	known.condense()
	known.asks(1)
	sum := ask[report.Stats](a, "store/stats", object{"taskId": ""}).Net
	equal(t, "the sum", millionths(sum), millionths(known.status().Net))
	contains(t, sum.Text, "leaves out 1 of the tasks", "claude-haiku-9")
}

func TestATaskThatWasCondensedBeforeItHadABillIsUnknownForGood(t *testing.T) {
	a := &agent{Sidecar: start(t, nil), dialect: dialect(wire.Anthropic), t: t, id: "task anthropic", turns: 100}
	a.restore("rehashed-v1.db.gz")
	a.do("task/open", object{"model": object{"id": "claude-haiku-4-5"}})
	for range 2 {
		net := a.status().Net
		equal(t, "dollars", net.Dollars, nil)
		equal(t, "text", net.Text, "unknown, as condensed requests went up whose sizes are not on record.")
		a.asks(2)
	}
}

func TestAPluginsCompactionCountsFromWhenTheAgentTakesIt(t *testing.T) {
	h := newHosted(t, object{"autoCondenseContext": true, "summarizer": object{"provider": "builtin"}})
	step := func() report.Net {
		h.runs(100)
		return h.follow().Net
	}
	h.worksUntil(reaches(80_000))
	h.compactsByItself()
	h.worksUntil(reaches(80_000))
	equal(t, "after the agent's own", step().Verdict, report.VerdictEven)

	h.moved(rpctest.Options{}).condense()
	step()
	equal(t, "while ours waits", step().Verdict, report.VerdictEven)
	h.compacts("due")
	h.follow()
	equal(t, "once it is taken", step().Verdict != report.VerdictEven, true)
}

func TestAPluginsNetIsAgainstTheLimitOfItsAgent(t *testing.T) {
	h := newHosted(t, object{"autoCondenseContext": true, "summarizer": object{"provider": "builtin"}})
	due := h.worksUntil(isDue)
	h.compacts("due")
	after := h.follow()
	h.runs(100)
	first := h.follow().Net
	// The fixed prompt stays in the cache.
	want := due.Tokens/10 - hiddenTokens/10 - (after.Tokens-hiddenTokens)*5/4
	within(t, "after one request", millionths(first), want-7000, want+7000)

	// From 167k on the agent alone has compacted too, and has the smaller context.
	h.worksUntil(reaches(after.Tokens + 60_000))
	passed := h.follow().Net
	h.runs(100)
	within(t, "the gain of a request after that", h.follow().Net.InputTokens-passed.InputTokens, -50_000, 0)
}
