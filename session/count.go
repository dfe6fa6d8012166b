package session

import (
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// A request that only counts a history's tokens is no turn. It gets the context that a turn would get, and moves nothing.

// Peek returns the task that a conversation shares a reply with, or "". It remembers nothing of the conversation.
func (m *Matcher) Peek(c Conversation) (taskID string, hasPast bool) {
	request, err := m.fingerprints.chain(c.Format, c.History)
	if err != nil || !request.hasPast() {
		return "", false
	}
	r := newLookup(c, request)
	closest, kin := m.peek(r)
	if kin < branches {
		m.readStore(r.scope, request)
		closest, kin = m.peek(r)
	}
	if kin < branches {
		return "", true
	}
	return closest.id, true
}

// Lay lays the condensation in force over a history, if the history holds what it covers. It changes nothing.
// due says that a turn with this history would first be condensed again.
func (m *Manager) Lay(taskID string, history Resent) (laid Context, due bool, err error) {
	laid, err = reading(m, taskID, func(t *task) (Context, error) {
		path, fresh, err := t.follow(t.incoming(history))
		if err != nil {
			return Context{}, err
		}
		tip := 0
		if len(path) > 0 {
			tip = path[len(path)-1].node
		}
		shared, isOnBranch := t.lengthAt(tip)
		if active := t.active(); !isOnBranch || (active != nil && tip < active.Covers) {
			return Context{Untouched: true}, nil
		}
		known := t.show(t.shown(), t.key(), shared)
		p, tokens := t.policy(), t.estimate(known.total+chat.Tokens(fresh))
		due = tip == t.head.Tip && (tokens > p.limit || t.isDue(p, tokens))
		messages := t.format().KeepNewestMarks(append(known.messages, fresh...), wire.MaxCacheMarks-t.head.Frame.Marks)
		return Context{Messages: chat.Raws(messages), Tokens: tokens, Untouched: t.isUntouched(known)}, nil
	})
	return laid, due, err
}
