package session

import (
	"bytes"
	"context"
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// PrepareSummaryRequest returns the context for an agent's request for its own summary, which ends the history.
// That is no turn: it is not stored, and the task's model, system prompt and tools stay as they are.
func (m *Manager) PrepareSummaryRequest(ctx context.Context, taskID string, history Resent) (Context, error) {
	return reading(m, taskID, func(t *task) (Context, error) {
		last := len(history.raws) - 1
		request, err := t.format().Parse(bytes.Clone(history.raws[last]))
		if err != nil {
			return Context{}, err
		}
		conversation := history.first(last)
		if resultsKey(request) != nil {
			var results *chat.Message
			results, request = splitSummaryRequest(t.format(), request)
			conversation = conversation.then(results.Raw)
		}
		if err := t.sync(conversation, nil); err != nil {
			return Context{}, err
		}
		// Folding what the agent is about to replace is worth it only if the request would not fit.
		sent := Context{Tokens: t.tokens(), Untouched: t.isUntouched(t.view), view: t.view}
		if sent.Tokens > t.policy().limit {
			if sent, err = t.prepare(ctx, conversation, 0, nil); err != nil {
				return Context{}, err
			}
		}
		messages := t.format().Mend(append(slices.Clone(sent.view.messages), request))
		messages = t.format().KeepNewestMarks(messages, wire.MaxCacheMarks-t.head.Frame.Marks)
		return Context{Messages: chat.Raws(messages), Tokens: sent.Tokens, Untouched: sent.Untouched}, nil
	})
}

// splitSummaryRequest parts a request from the results that share its message.
func splitSummaryRequest(format wire.Format, message *chat.Message) (results, request *chat.Message) {
	var words []string
	results = format.Rewrite(message, chat.Rewrite{Text: func(kind chat.Kind, _ chat.Author, text string) string {
		if kind != chat.Text || !agent.AsksForSummary(text) {
			return text
		}
		words = append(words, text)
		return ""
	}})
	return results, format.UserText(strings.Join(words, "\n"))
}

// then is the history with one more message.
func (r Resent) then(raw json.RawMessage) Resent {
	return Resent{append(slices.Clip(r.raws), raw), append(slices.Clip(r.sums), maphash.Bytes(hashSeed, raw))}
}

// Retell returns the context for a request for a summary in which the agent has flattened each message of a task into text.
// Where the task is condensed, the context as text stands for the messages that the task has. A transcript in one message stays as it is.
func (m *Manager) Retell(taskID string, format wire.Format, history Resent) (Context, error) {
	return reading(m, taskID, func(t *task) (Context, error) {
		messages, err := format.ParseAll(history.raws)
		if err != nil || t.head.Active == 0 {
			return Context{Untouched: true}, err
		}
		var stored, told []chat.Role
		for _, number := range t.branch {
			stored = append(stored, t.node(number).Role)
		}
		for _, message := range messages {
			told = append(told, message.Role)
		}
		known, replies := len(repliesIn(stored)), repliesIn(told)
		if len(replies) == 0 {
			return Context{Untouched: true}, nil
		}
		rest := messages[len(messages)-1:]
		if len(replies) > known {
			rest = messages[replies[known]:]
		}
		messages = format.Mend(append([]*chat.Message{format.UserText(t.view.text())}, rest...))
		return Context{Messages: chat.Raws(messages), Tokens: t.estimate(chat.Tokens(messages))}, nil
	})
}

// repliesIn lists where each reply starts.
func repliesIn(roles []chat.Role) (starts []int) {
	for at, role := range roles {
		if role == chat.Assistant && (at == 0 || roles[at-1] != chat.Assistant) {
			starts = append(starts, at)
		}
	}
	return starts
}
