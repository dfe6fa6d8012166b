package budget

import (
	"cmp"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/session/archive"
)

// This file works out what a conversation's requests would have cost, had its context been kept small in another way.

const (
	// An agent's own compaction writes about OwnSummary tokens, and leaves about OwnKept beside the fixed prompt.
	OwnSummary = 3000
	OwnKept    = 15_000
	// RereadStep is what an agent reads again in each request after a compaction. It takes 30 of them to get through Reread.
	RereadStep = Reread/30 + 1
)

// Policy is a way to keep a context small.
type Policy uint8

const (
	// AgentAlone is the agent's own compaction, at its limit.
	AgentAlone Policy = iota
	// ByDefault is Condenser at its threshold, and WithEconomy also whenever that pays.
	ByDefault
	WithEconomy
)

// Step is one request of a conversation as it really went.
type Step struct {
	// Grown is what the history has gained since the request before, whatever was compacted. At first it is the whole request.
	// It is negative after a rewind.
	Grown int
	// Fixed is the system prompt and tools.
	Fixed int
	// Cold tells that the cache had expired, and HumanTurn that the human had just spoken.
	Cold, HumanTurn bool
	// Compacted tells that the real context had just been compacted, so that some of the growth to come is reading again.
	Compacted bool
	// Prices are as the client paid them, and nil when unknown.
	Prices *llm.Prices
}

// Simulation follows a conversation under a policy. All that it remembers is its Course, which may be stored and put back.
type Simulation struct {
	archive.Course
	// SummaryDollars is what Condenser's summaries have cost since the simulation was made.
	SummaryDollars float64
	policy         Policy
	facts          Facts
	levels         Levels
}

// NewSimulation is for Condenser's usual settings, with summaries by the agent's model.
// The window and the size at which the agent compacts by itself are 0 when unknown.
func NewSimulation(policy Policy, model string, window, agentLimit int) *Simulation {
	f := Facts{Settings: experiments.Default(), Summary: Summary{UsesModel: true}}
	f.Model, f.KnownLimit.Tokens = archive.Model{ID: model, LoggedWindow: window}, agentLimit
	return f.simulation(policy, archive.Course{})
}

func (f Facts) simulation(policy Policy, course archive.Course) *Simulation {
	f.Settings.AutoCondenseContext, f.Settings.Economy, f.Paused = true, policy == WithEconomy, false
	// A step's sizes are the provider's already.
	f.forgetRatio()
	f.Local, f.KnownLimit.Chat = Local{}, 0
	return &Simulation{Course: course, policy: policy, facts: f, levels: f.levels()}
}

// Add moves on by a request, and reports whether the context was compacted for it.
func (s *Simulation) Add(step Step) (compacted bool) { return s.add(step, false) }

// add has the agent compact whatever the size, if it is told to.
func (s *Simulation) add(step Step, isTold bool) (compacted bool) {
	if step.Fixed != s.facts.Local.Fixed {
		s.facts.Local.Fixed = step.Fixed
		s.levels = s.facts.levels()
	}
	tokens := s.grownBy(step)
	cached := step.cachedOf(s.Tokens, false)
	var after int
	if s.policy == AgentAlone {
		if after, compacted = s.compactAlone(step, tokens, cached, isTold); compacted {
			// The call for the summary has warmed the cache.
			step.Cold = false
		}
	} else {
		after, compacted = s.condense(step, tokens)
	}
	if step.Compacted {
		s.Unread -= Reread
	}
	if compacted {
		tokens, cached = after, step.cachedOf(s.Tokens, true)
		s.Compactions, s.RequestsSince, s.LastAfter, s.Unread = s.Compactions+1, 0, after, s.Unread+Reread
	}
	step.send(&s.Course, tokens, cached)
	return compacted
}

// End pays for the summary that Condenser has written ahead, if the conversation ends close to its threshold.
func (s *Simulation) End(prices llm.Prices) {
	if s.policy != AgentAlone && s.Tokens >= max(s.levels.WarnAt, s.levels.CondenseAt-summaryLead) {
		s.payForSummary(moment{Tokens: s.Tokens, After: s.levels.Target, SummaryPrices: s.facts.summaryPrices(prices)})
	}
}

func (s *Simulation) payForSummary(m moment) {
	s.Dollars, s.SummaryDollars = s.Dollars+m.Summary(), s.SummaryDollars+m.Summary()
}

// grownBy is the size of the next request, if nothing is compacted. A rewind takes it no further back than the last compaction.
func (s *Simulation) grownBy(step Step) int {
	again := max(-RereadStep, min(s.Unread, RereadStep))
	s.Unread -= again
	grown := max(step.Grown+again, min(step.Grown, 0))
	return max(s.Tokens+grown, s.LastAfter, step.Fixed)
}

// agentLimit is where the agent compacts by itself.
func (s *Simulation) agentLimit() int { return cmp.Or(s.facts.LimitOfAgent(), s.levels.ExpectedLimit) }

// compactAlone pays for the agent's own compaction if that is due, and returns the size that it leaves.
func (s *Simulation) compactAlone(step Step, tokens, cached int, isTold bool) (after int, isDue bool) {
	limit := s.agentLimit()
	kept := min(OwnKept, (min(tokens, limit)-step.Fixed)/2)
	if kept <= 0 || (tokens < limit && !isTold) {
		return 0, false
	}
	step.call(&s.Course, tokens, cached, min(OwnSummary, kept))
	return step.Fixed + kept, true
}

// condense pays for Condenser's summary if a condensation is due, and returns the size that it leaves.
func (s *Simulation) condense(step Step, tokens int) (after int, isDue bool) {
	isFull := tokens >= s.levels.CondenseAt
	if !isFull && s.policy != WithEconomy {
		return 0, false
	}
	prices := step.Prices
	if prices == nil {
		prices = new(s.facts.weights())
	}
	now := moment{
		Tokens: tokens, Fixed: step.Fixed, After: leftBy(s.levels.Target, step.Fixed, step.Grown), Cold: step.Cold, HumanTurn: step.HumanTurn,
		Requests: s.Requests, RequestsSince: s.RequestsSince, LastAfter: s.LastAfter, Prices: prices.At(tokens), SummaryPrices: s.facts.summaryPrices(*prices),
	}
	if now.After >= tokens || (!isFull && !now.Pays()) {
		return 0, false
	}
	if step.Prices != nil {
		s.payForSummary(now)
	}
	if !isFull {
		s.Early++
	}
	return now.After, true
}

// cachedOf is how much of the request before is read from the cache. A compaction leaves only the fixed prompt there.
func (step Step) cachedOf(before int, isRebuilt bool) int {
	switch {
	case step.Cold:
		return 0
	case isRebuilt:
		return min(before, step.Fixed)
	}
	return before
}

// send pays for the input of the request itself. Its reply is the same under every policy.
func (step Step) send(c *archive.Course, tokens, cached int) {
	step.call(c, tokens, cached, 0)
	c.Tokens, c.Requests, c.RequestsSince = tokens, c.Requests+1, c.RequestsSince+1
}

// call pays for a call that writes to the cache whatever it doesn't find there.
func (step Step) call(c *archive.Course, tokens, cached, output int) {
	c.InputTokens += tokens
	if step.Prices == nil {
		c.Unpriced = true
		return
	}
	cached = min(cached, tokens)
	c.Dollars += step.Prices.Dollars(llm.Usage{Input: tokens, CacheRead: cached, CacheWrite: tokens - cached, Output: output})
}
