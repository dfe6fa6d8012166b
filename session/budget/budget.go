// Package budget decides sizes: how full a context is, when a condensation is due and why, and how small it must get.
// It also says what a provider's answers and an agent's habits teach about them.
//
// It is pure. Everything follows from [Facts]: no file is read, no clock is asked and no lock is needed.
// What is learned is returned as a new archive.Meter, for the caller to store.
//
// Sizes are tokens as the provider counts them, unless they are called local. Those are our own count, in o200k_base.
package budget

import (
	"cmp"
	"math"
	"time"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/session/archive"
)

// Facts is all that a decision rests on.
type Facts struct {
	Settings experiments.Settings
	Now      time.Time
	archive.Setup
	archive.Meter
	Paused, ThroughGateway bool

	Local Local
	Pace  Pace
	// Anchored says that the context extends the request whose usage is the Counting's anchor.
	Anchored bool
	// Outdated is archive.Snapshot.IsOutdated.
	Outdated bool
	// Pending is archive.Snapshot.IsPending.
	Pending bool
	// HourMarks says that the client asks for its prompt to be cached for an hour.
	HourMarks bool
	Summary   Summary
	// LastRequest is the last one that this process has served, if any.
	LastRequest Request
}

// Local is our own count of the context.
type Local struct {
	// Fixed is the system prompt and tools, Instructions the host's, and Total the whole request.
	Fixed, Instructions, Total int
	// Chat is the conversation before the host's last instruction. It is counted only for an agent that limits it.
	Chat int
	// Doubtful is how far we may have overestimated documents that the provider has yet to count.
	Doubtful int
}

// Pace is how the history has grown.
type Pace struct {
	// Requests counts the task's replies, and RequestsSince those since the last condensation, which left LastAfter tokens.
	// Neither is counted past economy's horizon.
	Requests, RequestsSince, LastAfter int
	// Removed is what the condensations in force took out.
	Removed int
	// Arrived is the local size of what came after the last reply, and HumanTurn says that the human spoke in it.
	Arrived   int
	HumanTurn bool
	// Growth is the local size of the last few turns, as far as they came after the last condensation.
	Growth int
}

// Summary is where a model's summary stands.
type Summary struct {
	// Exists says that one is being written, is ready or has failed. Late marks one for which the builtin stands in.
	Exists, Writing, Late bool
	// UsesModel is false for the builtin. Prices are nil when unknown.
	UsesModel bool
	Prices    *llm.Prices
}

// Budget is the facts, and the levels that follow from them.
type Budget struct {
	Facts
	Levels
}

// New works out the levels.
func New(facts Facts) *Budget { return &Budget{facts, facts.levels()} }

// Ratio is how many tokens the provider counts for each of ours.
func (f *Facts) Ratio() float64 { return cmp.Or(f.Counting.Ratio, 1) }

// Scale turns our count of some messages into the provider's.
func (f *Facts) Scale(local int) int { return int(math.Round(float64(local) * f.Ratio())) }

// Unscale turns it back.
func (f *Facts) Unscale(tokens int) int { return int(float64(tokens) / f.Ratio()) }

// Estimate is the provider's count of a whole request that it hasn't seen.
func (f *Facts) Estimate(local int) int { return f.Counting.Unseen + f.Scale(local) }

// Tokens is the context's size.
func (f *Facts) Tokens() int { return f.tokensAt(f.Local.Total) }

// tokensAt takes what the provider last reported, and estimates only what is new.
func (f *Facts) tokensAt(local int) int {
	if anchor := f.Counting.Anchor; f.Anchored {
		return anchor.Reported + f.Scale(local-anchor.Local)
	}
	return f.Estimate(local)
}

// Auto reports whether the task is condensed automatically. If not, it is truncated when it no longer fits.
func (f *Facts) Auto() bool { return f.Settings.AutoCondenseContext && !f.Paused }

func share(tokens int, fraction float64) int { return int(float64(tokens)*fraction + 0.5) }
