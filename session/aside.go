package session

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/match"
)

// This file gives contexts to the requests that are about a task, and are no turn of it.

// overlay applies the condensation in force to a history, if the history holds what it covers. It changes nothing.
// isDue says that a turn with this history would first be condensed again.
func (m *Manager) overlay(taskID string, history *archive.History) (laid Context, isDue bool, err error) {
	laid, err = reading(m, taskID, func(t *Task, s *archive.Snapshot) (Context, error) {
		tip, fresh, err := t.File.Fork(history)
		shared, isOnBranch := s.LengthAt(tip)
		if active := s.Active(); err != nil || !isOnBranch || (active != nil && tip < active.Covers) {
			return Context{Untouched: true}, err
		}
		known, b := s.ContextOf(shared), t.Budget(s)
		tokens := b.Estimate(known.Total + chat.Tokens(fresh))
		isDue = tip == s.Tip() && b.Need(tokens-b.Tokens()).Timing != budget.NotYet
		return Context{Messages: chat.Raws(s.WithinMarks(append(known.Messages, fresh...))), Tokens: tokens, Untouched: known.Untouched}, nil
	})
	return laid, isDue, err
}

// prepareSummaryRequest returns the context for an agent's request for its own summary, which ends the history.
// The request is not stored, and the task's model, system prompt and tools stay as they are.
func (m *Manager) prepareSummaryRequest(ctx context.Context, taskID string, history *archive.History) (Context, error) {
	return reading(m, taskID, func(t *Task, s *archive.Snapshot) (Context, error) {
		format, last := s.Format(), history.Len()-1
		request, err := history.Message(format, last)
		if err != nil {
			return Context{}, err
		}
		conversation := intake{task: t, history: history.First(last)}
		if archive.NodeOf(request).Results != nil {
			var results *chat.Message
			results, request = splitSummaryRequest(format, request)
			conversation.history = conversation.history.Then(bytes.Clone(results.Raw))
		}
		if s, err = conversation.arrive(); err != nil {
			return Context{}, err
		}
		// Folding what the agent is about to replace is worth it only if the request would not fit.
		b := t.Budget(s)
		sent := Context{Tokens: b.Tokens(), Untouched: s.Context().Untouched, Of: s}
		if sent.Tokens > b.Limit {
			if sent, err = (preparation{intake: conversation}).run(ctx); err != nil {
				return Context{}, err
			}
		}
		messages := format.Mend(append(slices.Clone(sent.Of.Context().Messages), request))
		return Context{Messages: chat.Raws(s.WithinMarks(messages)), Tokens: sent.Tokens, Untouched: sent.Untouched}, nil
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

// retell returns the context for a request for a summary in which the agent has flattened each message of a task into text.
// Where the task is condensed, the context as text stands for the messages that the task has. A transcript in one message stays as it is.
func (m *Manager) retell(ctx context.Context, taskID string, format wire.Format, history *archive.History) (Context, error) {
	return reading(m, taskID, func(t *Task, s *archive.Snapshot) (Context, error) {
		told, err := history.Messages(format)
		if err != nil || !chat.HasReply(told) {
			return Context{Untouched: true}, err
		}
		stored, retold, err := match.Align(ctx, s, told)
		tip := s.TipAt(stored)
		if err == nil && stored > 0 && stored < s.Length() {
			// The user has gone back, and had the rest summarized.
			s, err = t.Store(archive.MayHold, func(c *archive.Change) error {
				c.GoBackTo(tip)
				return nil
			})
		}
		if err != nil || (s.Active() == nil && s.Withdrawals() == 0) || s.Tip() != tip {
			return Context{Untouched: true}, err
		}
		// Some chat templates refuse two user messages in a row.
		text, rest := s.Context().Text(), told[retold:]
		for len(rest) > 0 && rest[0].Role == chat.User {
			text, rest = text+rest[0].Plain()+"\n", rest[1:]
		}
		messages := format.Mend(append([]*chat.Message{format.UserText(text)}, rest...))
		return Context{Messages: chat.Raws(messages), Tokens: t.Budget(s).Estimate(chat.Tokens(messages))}, nil
	})
}
