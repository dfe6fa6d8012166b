package session

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/session/store"
)

// This file lives with an agent that compacts or truncates its history by itself.

const (
	// An agent that summarizes once under half our threshold, and under leastAgentLimit, was probably told to by its user.
	leastAgentLimit = 100_000
	// Under leastHabit nothing is learned, as condensing that soon would do more harm than the agent.
	leastHabit = 20_000
	// peakReach is how many of the last messages show the size at which the agent decided. It may have cleared results since.
	peakReach = 4
)

// syncHint is what a Matcher knows of a history beyond its messages.
type syncHint struct {
	// compacted says that the agent has just had a summary written, or has replaced a history whole.
	compacted bool
	// askedSummary says that the request for a summary was seen.
	askedSummary bool
	cause        agent.Cause
	// trail is the task's once the history is its latest.
	trail     *trail
	userAgent string
	launched  bool
}

func (m *Manager) hint(taskID string, hint syncHint) {
	t := m.lock(taskID)
	defer t.mu.Unlock()
	t.hint = hint
}

// rewordedCompaction returns what the branch continues, if fresh only rewords the branch's start and keeps its end in place.
func (t *task) rewordedCompaction(shared int, fresh []*chat.Message) (continued int) {
	length, onBranch := t.lengthAt(shared)
	replaced := t.branch[length:]
	if !onBranch || len(replaced) == 0 || len(fresh) < len(replaced) {
		return 0
	}
	if last := len(replaced) - 1; last > 0 && !t.same(replaced[last], fresh[last]) {
		return 0
	}
	for _, number := range replaced {
		continued = max(continued, t.node(number).Continues)
	}
	return continued
}

// resumedCompaction returns what the branch continues, if fresh starts from the same summary: the user has gone back to just after it.
func (t *task) resumedCompaction(tx *store.Tx, shared int, fresh []*chat.Message) (continued int, err error) {
	length, onBranch := t.lengthAt(shared)
	if !onBranch || length == len(t.branch) || len(fresh) == 0 || summaryIn(fresh[0]) == "" {
		return 0, nil
	}
	replaced, err := t.original(tx, t.branch[length])
	if err != nil || summaryIn(replaced) != summaryIn(fresh[0]) {
		return 0, err
	}
	return t.node(t.branch[length]).Continues, nil
}

func summaryIn(message *chat.Message) string {
	if at := slices.IndexFunc(message.Parts, chat.Part.IsSummary); at >= 0 {
		return message.Parts[at].Text
	}
	return ""
}

// isCompaction tells the agent's own shortening from an edit or a rewind,
// for a history that leaves the branch after the node shared and goes on with fresh.
func (t *task) isCompaction(shared int, fresh []*chat.Message, hint syncHint) bool {
	if len(fresh) == 0 {
		return false
	}
	// The new history may begin as an earlier compacted one did.
	for !t.holds(shared) {
		shared = t.node(shared).Parent
	}
	length, _ := t.lengthAt(shared)
	replaced := t.branch[length:]
	if !slices.ContainsFunc(replaced, func(number int) bool { return t.node(number).Role == chat.Assistant }) {
		return false
	}
	isNewSummary := func(message *chat.Message) bool {
		return holdsSummary(message) &&
			!slices.ContainsFunc(replaced, func(number int) bool { return t.same(number, message) })
	}
	return hint.compacted || slices.ContainsFunc(fresh, isNewSummary) || t.keepsEnd(replaced, fresh)
}

func holdsSummary(message *chat.Message) bool {
	return message.Supersedes || slices.ContainsFunc(message.Parts, chat.Part.IsSummary)
}

// keepsEnd reports whether fresh has one of the last replaced messages, with a good part of the history gone before it.
func (t *task) keepsEnd(replaced []int, fresh []*chat.Message) bool {
	const lastMessages = 2
	leastGone := max(3, len(t.branch)/5)
	for was := max(len(replaced)-lastMessages, leastGone); was < len(replaced); was++ {
		for at, message := range fresh[:min(len(fresh), was-leastGone+1)] {
			// After a rewind the human may well type the same words again, and the model answer alike.
			isKept := message.Has(chat.Result) || (at > 0 && t.same(replaced[was-1], fresh[at-1]))
			if isKept && t.same(replaced[was], message) {
				return true
			}
		}
	}
	return false
}

// noteCompaction learns from the agent's compaction of the current branch, and returns what to tell the user, if anything.
// One that the user asked for, or probably did, is no news to them.
func (t *task) noteCompaction(tx *store.Tx, hint syncHint, fresh []*chat.Message) *Warned {
	p, tokens := t.policy(), t.tokens()
	if t.head.Active == 0 {
		for _, number := range t.branch[max(len(t.branch)-peakReach, 0):] {
			tokens = max(tokens, t.node(number).Level)
		}
	}
	if hint.cause == agent.ByUser || slices.ContainsFunc(fresh, agent.HoldsCompactCommand) {
		return nil
	}
	// No user asks for a compaction without a summary, or twice at one size.
	truncated := !hint.compacted && !hint.askedSummary && !slices.ContainsFunc(fresh, holdsSummary)
	isHabit := truncated || areAlike(tokens, t.head.AgentCompactedAt)
	isLarge := tokens >= min(p.condenseAt/2, leastAgentLimit)
	if known := t.head.KnownLimit.Tokens; known > 0 {
		isLarge = tokens >= share(known, agentLead)
	}
	t.head.AgentCompactedAt = tokens
	countsAlone := t.head.Active != 0 && areAlike(t.uncondensedTokens(), t.head.AgentLimit)
	if hint.cause != agent.ByAgent && !isHabit && !isLarge && !countsAlone {
		return nil
	}
	t.head.AgentCompactions++

	if countsAlone {
		// Acting first made no difference, so the agent goes by a count of its own.
		t.head.AgentLimit, t.head.AgentCountsAlone = 0, true
		t.forgetHabit(tx, hint)
	}
	canPrevent := t.head.Active == 0 && !t.head.AgentCountsAlone && tokens > p.fixed*3/2
	learns := canPrevent && (isLarge || (isHabit && tokens >= leastHabit))
	if learns {
		t.head.AgentLimit = min(tokens, cmp.Or(t.head.AgentLimit, tokens))
	}
	if learns && t.throughGateway() {
		t.shareHabit(tx, hint, tokens, isHabit)
	}
	slog.Debug("the agent compacted by itself", "task", t.id, "tokens", tokens, "agentLimit", t.head.AgentLimit)
	if !t.throughGateway() || (t.head.AgentCompactions > 1 && !learns) {
		return nil
	}
	var next string
	if !p.settings.AutoCondenseContext {
		next = " With autoCondenseContext on, Condenser acts before it."
	} else if learns {
		next = fmt.Sprintf(" From now on Condenser acts first, at %s.", Short(t.policy().condenseAt))
	}
	// A burst of output that takes the agent past its known limit in one turn can't be headed off.
	if known := t.head.KnownLimit.Tokens; known == 0 || tokens < share(known, agentLead) {
		next += " To stop that, " + agent.CompactionAdvice(hint.userAgent, hint.launched) + "."
	}
	notice := t.notice("The agent compacted its history by itself, at %s tokens. The earlier messages and the pins stay with the task.%s", Short(tokens), next)
	return &Warned{Notice: notice, Tokens: tokens, Window: p.window, AutoCondenseContext: p.settings.AutoCondenseContext, ByAgent: true}
}

// uncondensedTokens is the size of the request as the agent sends it.
func (t *task) uncondensedTokens() int {
	size := t.head.Frame.System + t.head.Frame.Tools
	for _, number := range t.branch {
		size += t.node(number).Size.Total()
	}
	return t.estimate(size)
}
