package session

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/store"
)

// This file lives with an agent that compacts or truncates its history by itself.

const (
	// Condensing is due at agentLead of the size at which the agent compacted, and can't wait past agentBrink of it.
	agentLead  = 0.85
	agentBrink = 0.92
	// An agent that compacts under half our threshold, and under leastAgentLimit, was probably told to by its user.
	leastAgentLimit = 100_000
)

// syncHint is what a Matcher knows of a history beyond its messages.
type syncHint struct {
	// compacted says that the agent has just had a summary written, or has replaced a history whole.
	compacted bool
	// askedSummary says that the request for a summary was seen.
	askedSummary bool
	userAgent    string
	launched     bool
}

func (m *Manager) hint(taskID string, hint syncHint) {
	t := m.lock(taskID)
	defer t.mu.Unlock()
	t.hint = hint
}

// isCompaction tells the agent's own shortening from an edit or a rewind,
// for a history that leaves the branch after the node shared and goes on with fresh.
func (t *task) isCompaction(shared int, fresh []*chat.Message, hint syncHint) bool {
	length, onBranch := t.lengthAt(shared)
	if !onBranch || len(fresh) == 0 {
		return false
	}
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
	return slices.ContainsFunc(message.Parts, chat.Part.IsSummary)
}

// keepsEnd reports whether fresh has one of the last replaced messages, with a good part of the history gone before it.
func (t *task) keepsEnd(replaced []int, fresh []*chat.Message) bool {
	const lastMessages = 2
	leastGone := max(2, len(t.branch)/5)
	for was := max(len(replaced)-lastMessages, leastGone); was < len(replaced); was++ {
		for at, message := range fresh[:min(len(fresh), was-leastGone+1)] {
			// A human who rewinds may well type the same words again.
			retyped := at == 0 && message.Role == chat.User && !message.Has(chat.Result)
			if !retyped && t.same(replaced[was], message) {
				return true
			}
		}
	}
	return false
}

// noteCompaction learns from the agent's compaction of the current branch, and returns what to tell the user, if anything.
func (t *task) noteCompaction(tx *store.Tx, hint syncHint, fresh []*chat.Message) *Warned {
	p, tokens := t.policy(), t.tokens()
	t.head.AgentCompactions++
	// Under a condensation of ours, the agent went by a count of its own, and acting sooner would not stop it.
	learns := t.head.Active == 0 && tokens >= min(p.condenseAt/2, leastAgentLimit) && tokens > p.fixed*2
	if learns {
		t.head.AgentLimit = min(tokens, cmp.Or(t.head.AgentLimit, tokens))
	}
	if learns && t.throughGateway() {
		t.shareHabit(tx, hint, tokens, !hint.compacted && !hint.askedSummary && !slices.ContainsFunc(fresh, holdsSummary))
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
	notice := t.notice("The agent compacted its history by itself, at %s tokens. The earlier messages and the pins stay with the task.%s To stop that, %s.",
		Short(tokens), next, agent.CompactionAdvice(hint.userAgent, hint.launched))
	return &Warned{Notice: notice, Tokens: tokens, Window: p.window, AutoCondenseContext: p.settings.AutoCondenseContext}
}

// beforeAgent lowers a threshold to below the size at which the agent compacts by itself.
func (t *task) beforeAgent(condenseAt int) int {
	if t.head.AgentLimit == 0 {
		return condenseAt
	}
	return min(condenseAt, share(t.head.AgentLimit, agentLead))
}

// nearAgentLimit reports whether one more turn could have the agent compact by itself.
func (t *task) nearAgentLimit(tokens int) bool {
	return t.head.AgentLimit > 0 && tokens >= share(t.head.AgentLimit, agentBrink)
}

// PrepareSummaryRequest returns the context for an agent's request for its own summary, which is the history's last message.
// That is no turn: it is not stored, and the task's model, system prompt and tools stay as they are.
func (m *Manager) PrepareSummaryRequest(ctx context.Context, taskID string, history Resent) (Context, error) {
	return reading(m, taskID, func(t *task) (Context, error) {
		last := len(history.raws) - 1
		conversation, request := history.first(last), history.raws[last]
		if err := t.sync(conversation, nil); err != nil {
			return Context{}, err
		}
		// Folding what the agent is about to replace is worth it only if the request would not fit.
		if t.tokens() > t.policy().limit {
			if _, err := t.prepare(ctx, 0, nil); err != nil {
				return Context{}, err
			}
		}
		asked, err := t.format().Parse(request)
		if err != nil {
			return Context{}, err
		}
		messages := append(slices.Clone(t.view.messages), asked)
		messages = t.format().KeepNewestMarks(t.format().Mend(messages), wire.MaxCacheMarks-t.head.Frame.Marks)
		return Context{Messages: chat.Raws(messages), Tokens: t.tokens(), Untouched: t.isUntouched(t.view)}, nil
	})
}
