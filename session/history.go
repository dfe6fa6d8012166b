package session

import (
	"encoding/json"
	"fmt"
	"slices"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/report"
)

// AppendParams adds messages to a task.
type AppendParams struct {
	TaskID   string            `json:"taskId"`
	Messages []json.RawMessage `json:"messages"`
	// Usage is the provider's usage object for the last reply.
	Usage json.RawMessage `json:"usage,omitempty"`
	// ExpectLength is the history's length before these messages. It makes a retry safe.
	ExpectLength *int `json:"expectLength,omitempty"`
}

// Append stores messages, all or none, and returns once they are on disk.
func (m *Manager) Append(params AppendParams) (report.Status, error) {
	return With(m, params.TaskID, func(t *Task) (_ report.Status, err error) {
		s := t.File.Cached()
		if s == nil {
			if s, err = t.File.Read(); err != nil {
				return report.Status{}, err
			}
		}
		messages, err := s.Format().ParseAll(params.Messages)
		if err != nil {
			return report.Status{}, err
		}
		chat.Tokens(messages) // counted before the file is locked
		return t.statusAfter(t.Store(archive.MustStore, func(c *archive.Change) error {
			if expected := params.ExpectLength; expected != nil && *expected != c.Now().Length() {
				return checkRetry(c.Now(), *expected, messages)
			}
			c.Append(messages)
			t.learnFromMessages(c, messages, params.Usage)
			return nil
		}))
	})
}

// checkRetry fails unless the messages already follow the history's first ones.
func checkRetry(s *archive.Snapshot, expected int, messages []*chat.Message) error {
	end := expected + len(messages)
	if expected >= 0 && end <= s.Length() && slices.EqualFunc(s.Branch()[expected:end], messages, s.Matches) {
		return nil
	}
	return fmt.Errorf("expectLength is %d but the history has %d messages, so nothing was appended: send the whole history with task/sync", expected, s.Length())
}

// Sync makes the history the given one. Where it diverges it returns to an earlier branch or starts a new one.
func (m *Manager) Sync(taskID string, messages []json.RawMessage, usage json.RawMessage) (report.Status, error) {
	return reading(m, taskID, func(t *Task, _ *archive.Snapshot) (report.Status, error) {
		return t.statusAfter(intake{task: t, history: archive.NewHistory(messages), usage: usage}.sync(archive.MayHold))
	})
}

// learnFromMessages follows messages that were just stored. The usage is that of the request which the last reply answered.
func (t *Task) learnFromMessages(c *archive.Change, messages []*chat.Message, usage json.RawMessage) {
	placeAsStated(c, messages)
	if chat.HasReply(messages) {
		t.NoteAnswer(c)
	}
	reported, ok := wire.ParseUsage(usage)
	if !ok {
		return
	}
	s := c.Now()
	length, replied := s.BeforeLastReply()
	if replied && s.Node(s.Branch()[length]).Answered != s.Context().Key {
		return
	}
	b, counted := t.Budget(s), s.ContextOf(length).Count()
	if active := s.Active(); active == nil || !b.IsEcho(reported.Input, counted.Local, active.TokensBefore) {
		*c.Meter() = b.AfterUsage(counted, reported)
	}
}

// NoteAnswer records that the provider has answered the last request.
func (t *Task) NoteAnswer(c *archive.Change) {
	*c.Meter() = t.Budget(c.Now()).AfterAnswer(!t.isAnswered, c.Now().Spent())
	t.isAnswered = true
}
