package budget

import (
	"cmp"

	"condenser/internal/agent"
	"condenser/session/archive"
)

// This file keeps a context under the size at which its agent would compact, or stop, by itself.
// Agents go by the usage of the last reply, so a smaller context keeps them from doing either.

const (
	// Condensing is due at agentLead of the agent's limit, and waits for no summary. The chapters cost more than the agent's own summary,
	// and coming that much sooner pays for them. A large system prompt puts it off as far as agentNear, and an undo until agentBrink.
	agentLead  = 0.75
	agentNear  = 0.85
	agentBrink = 0.95
	// chatTarget is the share of a limit on the chat alone that a condensation comes down to.
	chatTarget = 0.45

	// An agent that summarizes once under half our threshold, and under leastAgentLimit, was probably told to by its user.
	leastAgentLimit = 100_000
	// Under leastHabit nothing is learned, as condensing that soon would do more harm than the agent.
	leastHabit = 20_000
	// Two compactions within this share of each other were the agent's doing, and not its user's.
	habitSpread = 0.2
	// peakReach is how many of the last messages show the size at which the agent decided. It may have cleared results since.
	peakReach = 4
)

// LimitOfAgent is the lower of what is known of the agent and what it has been seen to do, or zero.
func (f *Facts) LimitOfAgent() int {
	known, seen := f.KnownLimit.Tokens, f.AgentLimit
	return min(cmp.Or(known, seen), cmp.Or(seen, known))
}

// agentLevels are the sizes that follow from an agent's limits. All are noLimit where it has none.
type agentLevels struct{ target, condenseAt, brink int }

func (f *Facts) agentLevels() agentLevels {
	levels := agentLevels{noLimit, noLimit, noLimit}
	if limit := f.LimitOfAgent(); limit > 0 {
		// Few tasks get far past a high limit, so there the chapters are paid for only by coming sooner still.
		lead := min(share(limit, agentLead), max(limit/2, usualWindow))
		levels.condenseAt = min(max(lead, 2*f.Estimate(f.Local.Fixed)), share(limit, agentNear))
		levels.brink = share(limit, agentBrink)
	}
	if limit := f.KnownLimit.Chat; limit > 0 {
		rest := f.Tokens() - f.Scale(f.Local.Chat)
		if condenseAt := rest + share(limit, agentNear); condenseAt < levels.condenseAt {
			levels = agentLevels{rest + share(limit, chatTarget), condenseAt, rest + share(limit, agentBrink)}
		}
	}
	return levels
}

// Compaction is an agent's own.
type Compaction struct {
	Cause agent.Cause
	// Summarized is false if it only dropped messages.
	Summarized bool
	// Tokens is the size at which it came. Uncondensed is that of the request as the agent sent it, if ours was smaller, and else zero.
	Tokens, Uncondensed int
}

// CompactionOf measures a compaction of the history in a snapshot, whose budget b is.
func (b *Budget) CompactionOf(s *archive.Snapshot, cause agent.Cause, summarized bool) Compaction {
	c := Compaction{Cause: cause, Summarized: summarized, Tokens: b.Tokens()}
	whole := b.Preamble.System + b.Preamble.Tools
	for at, number := range s.Branch() {
		whole += s.Node(number).Size.Total()
		if s.Active() == nil && at >= s.Length()-peakReach {
			c.Tokens = max(c.Tokens, s.Node(number).Level)
		}
	}
	if s.Active() != nil {
		c.Uncondensed = b.Estimate(whole)
	}
	return c
}

// Verdict is what an agent's compaction teaches.
type Verdict struct {
	// ByItself is false if the user asked for it, or probably did.
	ByItself bool
	// SetsLimit says that it can be headed off from now on, and IsHabit that no user's command could explain it.
	SetsLimit, IsHabit bool
	// CountsAlone says that acting first made no difference, so that the agent goes by a count of its own.
	CountsAlone bool
	// AtKnownLimit says that a burst of output took the agent to its limit in one turn, which no setting would have headed off.
	AtKnownLimit bool
}

// AfterCompaction takes in an agent's own compaction.
func (b *Budget) AfterCompaction(c Compaction) (archive.Meter, Verdict) {
	meter := b.Meter
	if c.Cause == agent.ByUser {
		return meter, Verdict{}
	}
	isLarge := c.Tokens >= min(b.CondenseAt/2, leastAgentLimit)
	if known := b.KnownLimit.Tokens; known > 0 {
		isLarge = c.Tokens >= share(known, agentNear)
	}
	// No user asks for a compaction without a summary, or twice at one size.
	v := Verdict{IsHabit: !c.Summarized || AreAlike(c.Tokens, b.AgentCompactedAt), CountsAlone: c.Uncondensed > 0 && AreAlike(c.Uncondensed, b.AgentLimit)}
	v.AtKnownLimit = isLarge && b.KnownLimit.Tokens > 0
	v.ByItself = c.Cause == agent.ByAgent || v.IsHabit || isLarge || v.CountsAlone
	canPrevent := c.Uncondensed == 0 && !b.AgentCountsAlone && c.Tokens > b.Fixed*3/2
	v.SetsLimit = canPrevent && (isLarge || (v.IsHabit && c.Tokens >= leastHabit))

	meter.AgentCompactedAt = c.Tokens
	if v.ByItself {
		meter.AgentCompactions++
	}
	if v.CountsAlone {
		meter.AgentLimit, meter.AgentCountsAlone = 0, true
	}
	if v.SetsLimit {
		meter.AgentLimit = min(c.Tokens, cmp.Or(meter.AgentLimit, c.Tokens))
	}
	return meter, v
}

// AreAlike reports whether an agent that compacted at both sizes has a habit.
func AreAlike(tokens, other int) bool {
	return max(tokens-other, other-tokens) <= share(tokens, habitSpread)
}
