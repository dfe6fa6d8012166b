package budget

import (
	"slices"
	"time"

	"condenser/experiments"
	"condenser/session/archive"
)

// summaryLead is the most growth ahead of a condensation at which its summary starts. A task that ends in between has paid for it in vain.
const summaryLead = 20_000

// Timing is how soon a context must be condensed.
type Timing uint8

const (
	// NotYet lets the request go up as it is.
	NotYet Timing = iota
	// WhenReady condenses if no model's summary is needed, or one is ready. Else the request fits, and goes up while that is written.
	WhenReady
	// WithoutWaiting has the builtin stand in for a summary that is not ready. The model's follows.
	WithoutWaiting
	// WithWhatThereIs asks no model at all: the gain is in this very request, which meets an expired cache.
	WithWhatThereIs
	// ToFit is for a request that can't go up as it is. It may wait a little for a summary.
	ToFit
)

// Need says whether a condensation is due, and why.
type Need struct {
	Timing Timing
	// Cause is empty where the request merely doesn't fit.
	Cause archive.Cause
	// Hurry is why it must be WithoutWaiting.
	Hurry archive.Cause
}

// Need judges the context, with the tokens that the caller will add to it.
func (b *Budget) Need(pending int) Need {
	tokens := b.Tokens() + pending
	need := Need{Cause: b.Cause(tokens), Hurry: b.hurry(tokens)}
	isWanted := need.Cause != "" || (b.Summary.Late && b.mayCondense(tokens))
	switch {
	case tokens > b.Limit && !LeavesFitToAgent(b.Settings, b.Launched):
		need.Timing = ToFit
	case !isWanted:
	case b.Settings.Economy && b.CacheIsCold() && b.economyCause() != "":
		need.Timing = WithWhatThereIs
	case need.Hurry != "":
		need.Timing = WithoutWaiting
	case !b.Summary.Writing:
		need.Timing = WhenReady
	}
	return need
}

// LeavesFitToAgent reports whether a request that is too large goes up all the same. With the flag off, an agent under
// `condenser run` meets its provider's refusal and compacts as it would alone, which keeps more than a truncation.
func LeavesFitToAgent(settings experiments.Settings, isLaunched bool) bool {
	return isLaunched && !settings.AutoCondenseContext
}

// Cause is why a context of that size is to be condensed although it may fit, or empty.
func (b *Budget) Cause(tokens int) archive.Cause {
	switch {
	case b.Outdated:
		return archive.CauseOutdated
	case !b.mayCondense(tokens) || b.Tokens() <= b.Target:
		return ""
	case b.Held:
		return archive.CauseAgent
	case tokens >= b.CondenseAt:
		return b.cause
	case b.Settings.Economy:
		return b.economyCause()
	}
	return ""
}

// mayCondense honours an undo until the agent is about to compact by itself.
func (b *Budget) mayCondense(tokens int) bool {
	return b.Auto() && (!b.Held || tokens >= b.agent.brink)
}

// hurry is why a request that fits can't go up whole while its summary is written, or empty.
func (b *Budget) hurry(tokens int) archive.Cause {
	switch most := b.Settings.ThresholdTokens; {
	case b.Outdated:
		return archive.CauseOutdated
	case tokens >= b.agent.condenseAt, tokens+b.Scale(b.Pace.Growth) >= b.agent.brink:
		return archive.CauseAgent
	case most > 0 && tokens >= max(most, b.CondenseAt):
		return archive.CauseThresholdTokens
	}
	return ""
}

// WantsSummary reports whether a model should start on the next summary: at the warning level, or sooner if turns are large.
func (b *Budget) WantsSummary(pending int) bool {
	tokens := b.Tokens() + pending
	isPossible := b.Auto() && !b.Held && b.Summary.UsesModel && !b.Summary.Exists && b.HasRoomForModel()
	if !isPossible || tokens >= b.CondenseAt || tokens <= b.Target {
		return false
	}
	return tokens >= max(b.WarnAt, b.CondenseAt-summaryLead) || tokens+b.Scale(b.Pace.Growth) >= b.CondenseAt || b.summaryPays()
}

// Goal is how small a context is to get. Its sizes are for the whole request.
type Goal struct {
	// Truncate leaves the oldest messages out, and writes no record of them.
	Truncate bool
	// Target is the size to come down to. What should not be cut may take it to the Ceiling.
	Target, Ceiling int
	// Spare is how far economy has lowered the Target. A long request, plan or skill may take that back.
	Spare int
	// Limit is how far what has just arrived may take it. It is zero where no request is about to be sent.
	Limit int
}

// ManualGoal is for a condensation that the user asked for.
func (l *Levels) ManualGoal() Goal {
	return Goal{Target: l.Target, Spare: l.spare, Ceiling: max(l.Target, l.Fixed+(l.CondenseAt-l.Fixed)*3/4)}
}

// Goal is for a request that is about to go up.
func (b *Budget) Goal(pending int) Goal {
	goal := b.ManualGoal()
	if !b.Auto() {
		goal = Goal{Truncate: true, Ceiling: b.Limit, Target: max(min(b.Window.Size/2, b.Limit*3/4), b.Fixed+(b.Limit-b.Fixed)/4)}
	}
	goal.Limit = b.Limit
	if pending > 0 {
		goal.Ceiling = max(goal.Target, goal.Ceiling-pending)
	}
	return goal
}

// RemakingGoal is for writing the condensation in force again, with room for all that it kept and all that has come since.
func (b *Budget) RemakingGoal(s *archive.Snapshot) Goal {
	goal, size := b.ManualGoal(), s.Active().TokensAfter
	for _, number := range s.Branch()[min(s.Active().Length, s.Length()):] {
		size += b.Scale(s.Node(number).Size.Total())
	}
	goal.Target = max(goal.Target, min(size+size/20, b.Limit))
	goal.Ceiling = max(goal.Ceiling, goal.Target)
	goal.Truncate = !slices.ContainsFunc(s.InForce(), func(made *archive.Condensation) bool { return made.Method != archive.MethodTruncation })
	return goal
}

// Request is a context that this process has handed out.
type Request struct {
	At time.Time
	// Pending is what its caller was to add to it.
	Pending int

	tip int
	// pause is the time since the request before.
	pause time.Duration
	sent  archive.Sent
	fixed int
	// isCold and isHumanTurn are as in a Step. byCommand says that its condensation stands for a compaction that the user asked the agent for.
	isCold, isHumanTurn, byCommand bool
	// followsUnrecorded is IsUnrecorded, as it was before the answer.
	followsUnrecorded bool
	// condensedFrom is its size before the condensation that was made for it, if one was.
	condensedFrom int
}

// NextRequest describes the context as it is handed out. A client may ask for the same one twice, which isRepeat reports.
func (b *Budget) NextRequest(s *archive.Snapshot, pending, condensedFrom int) (next Request, isRepeat bool) {
	next = b.LastRequest
	if isRepeat = next.tip == s.Tip() && condensedFrom == 0; !isRepeat {
		next = Request{tip: s.Tip(), isCold: b.CacheIsCold(), isHumanTurn: b.Pace.HumanTurn, condensedFrom: condensedFrom}
		if used := b.cacheUsedAt(); !used.IsZero() {
			next.pause = b.Now.Sub(used)
		}
	}
	next.At, next.Pending, next.fixed, next.followsUnrecorded = b.Now, pending, b.Fixed, IsUnrecorded(s)
	next.sent, next.byCommand = b.sentOf(s)
	return next, isRepeat
}
