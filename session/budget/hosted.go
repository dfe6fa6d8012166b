package budget

import "condenser/session/archive"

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

// Due judges the context as it stands.
func (b *Budget) Due() Due {
	need := b.Need(0)
	isTooSoon := b.Pace.LastAfter > 0 && b.Pace.RequestsSince < leastBetween
	mayGoWithout := need.Timing == WithWhatThereIs || need.Hurry == archive.CauseThresholdTokens
	switch {
	case b.Hosting.AddsOnly:
		return NotDue
	case b.Pending:
		return DueNow
	case !b.Auto(), need.Timing == NotYet, isTooSoon, b.awaitsSummary() && !mayGoWithout:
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
	need := b.Need(0)
	return b.Auto() && need.Timing != NotYet && need.Timing != WithWhatThereIs && b.awaitsSummary() && !b.Summary.Exists
}

// CompactsByItself reports whether the context is large enough for the agent to compact it unasked.
func (b *Budget) CompactsByItself() bool { return b.Tokens() >= b.WarnAt }

// idlePays reports whether economy should condense during a pause, as the cache is about to expire.
func (b *Budget) idlePays() bool {
	isLongPause := !b.cacheUsedAt().IsZero() && b.UntilLongPause() <= 0
	return b.Hosting.IsHosted && isLongPause && b.summaryPays()
}

// HostedGoal is Goal, for an agent that would compact again at once if the context stayed at its limit.
func (b *Budget) HostedGoal() Goal {
	goal := b.ManualGoal()
	goal.Limit = min(b.ExpectedLimit, b.agent.brink)
	return goal
}
