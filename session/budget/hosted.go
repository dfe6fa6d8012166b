package budget

import (
	"condenser/internal/llm"
	"condenser/session/archive"
)

// This file decides for a task whose agent keeps its own context. Its compaction is ours whenever it comes,
// so there is no need to get ahead of it with the builtin.

// leastBetween is how many requests lie between two compactions that we ask for. Claude Code stops after three in quick succession.
const leastBetween = 4

// Due says when an agent should compact.
type Due string

const (
	NotDue Due = ""
	// DueNext is before its next request. DueNow is at once, if it is idle.
	DueNext Due = "next"
	DueNow  Due = "now"
)

// nextNeed judges the next request. The one that is going up can't be changed any more, and its step is taken to be like the last few.
func (b *Budget) nextNeed() Need {
	return b.Need(b.Scale(min(b.Pace.Arrived, b.Pace.Growth/leadTurns)))
}

// Due judges the context as it stands.
func (b *Budget) Due() Due {
	need := b.nextNeed()
	isTooSoon := b.Pace.LastAfter > 0 && b.Pace.RequestsSince < leastBetween
	mayGoWithout := need.Timing == WithWhatThereIs || need.Hurry == archive.CauseThresholdTokens
	switch {
	case b.Hosting.AddsOnly:
		return NotDue
	case b.Pending:
		return DueNow
	case !b.Auto(), b.Hosting.OnlyByHand, need.Timing == NotYet, isTooSoon, b.awaitsSummary() && !mayGoWithout:
		return NotDue
	case need.Cause == archive.CauseIdle:
		return DueNow
	}
	return DueNext
}

func (b *Budget) awaitsSummary() bool {
	return b.Summary.Writing || (b.Summary.UsesModel && b.HasRoomForModel() && !b.Summary.Exists)
}

// LacksSummary reports whether a condensation is wanted for which no summary has been started.
func (b *Budget) LacksSummary() bool {
	need := b.nextNeed()
	return b.Auto() && need.Timing != NotYet && need.Timing != WithWhatThereIs && b.awaitsSummary() && !b.Summary.Exists
}

// CompactsByItself reports whether the context is large enough for the agent to compact it unasked.
func (b *Budget) CompactsByItself() bool { return b.Tokens() >= b.WarnAt }

// idlePays reports whether economy should condense during a pause, as the cache is about to expire.
func (b *Budget) idlePays() bool {
	isLongPause := !b.cacheUsedAt().IsZero() && b.UntilLongPause() <= 0
	return b.Hosting.IsHosted && isLongPause && b.summaryPays()
}

// Rereading is what the last request costs from the prompt cache, in tokens at the full price. It is 0 unless the request is known to be there.
func (b *Budget) Rereading() int {
	// A provider that counts less than we do has been sent results that the agent cleared.
	const leastWhole = 0.95
	prices := llm.Proportions(b.Model.ID)
	if prices == nil || !b.Anchored || b.Ratio() < leastWhole || b.LastRequest.At.IsZero() || b.CacheIsCold() {
		return 0
	}
	return share(b.Tokens(), prices.CacheRead)
}

// HostedGoal is Goal for an agent's compaction. Whenever that comes, it is expected to free most of the history,
// and it would come again at once if the context stayed at the agent's limit.
func (b *Budget) HostedGoal() Goal {
	const leastHistory = 12_000
	goal := b.ManualGoal()
	most := b.Fixed + max((b.Tokens()-b.Fixed)/3, leastHistory)
	goal.Target = min(goal.Target, most)
	goal.Spare = min(goal.Spare, most-goal.Target)
	goal.Limit = min(b.ExpectedLimit, b.agent.brink)
	return goal
}
