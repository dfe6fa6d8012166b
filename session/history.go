package session

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
	"condenser/session/events"
	"condenser/session/match"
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
		return t.commit(archive.MustStore, func(c *archive.Change) error {
			if expected := params.ExpectLength; expected != nil && *expected != c.Now().Length() {
				return checkRetry(c.Now(), *expected, messages)
			}
			c.Append(messages)
			t.learnFromMessages(c, messages, params.Usage)
			return nil
		})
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
		s, err := t.sync(archive.MayHold, brought{history: archive.NewHistory(messages), usage: usage})
		if err != nil {
			return report.Status{}, err
		}
		return t.statusAfterChange(s), nil
	})
}

// brought is a whole history, and what its caller knows beyond the messages.
type brought struct {
	history *archive.History
	usage   json.RawMessage
	// times is as in a log.
	times map[int]time.Time
	// request is set if the history came through a gateway, and arrival is then what the matcher made of it.
	request *Request
	arrival match.Arrival
	// legacy is what an earlier task hands over to it, if anything.
	legacy *archive.Legacy
}

// returnTo reads the task, and brings it to the history if it stands at another.
// Another process may move it at any time at which its file is not locked.
func (b brought) returnTo(t *Task) (s *archive.Snapshot, wasAway bool, err error) {
	if s, err = t.File.Read(); err != nil || b.history == nil {
		return s, false, err
	}
	if isThere, err := t.File.IsAt(b.history); isThere || err != nil {
		return s, false, err
	}
	s, err = b.arrive(t)
	return s, true, err
}

// arrive brings a task to the history, and to the model, system prompt and tools that came with it.
func (b brought) arrive(t *Task) (*archive.Snapshot, error) {
	if b.request == nil {
		return t.sync(archive.MayHold, b)
	}
	// Most requests bring a few messages and change nothing else. One transaction then does for all.
	isBrief, isSynced, isFirst := t.isOneStage(b), false, false
	var warning *events.Warned
	s, err := t.openFor(b.request, func(c *archive.Change) (err error) {
		c.Inherit(b.legacy)
		isFirst = c.Before().Length() == 0
		if isSynced = isBrief && !c.IsChanged(); isSynced {
			warning, err = t.syncStage(c, b)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if warning != nil {
		t.m.listen(*warning)
	}
	if !isSynced {
		s, err = t.sync(archive.MayHold, b)
	}
	if err == nil && isFirst {
		return t.AdoptPinsIfFork(s)
	}
	return s, err
}

// isOneStage reports whether a request's history can be stored at once, as far as the cached snapshot tells.
func (t *Task) isOneStage(b brought) bool {
	if s := t.File.Cached(); s == nil || s.Format() != b.request.Format {
		return false
	}
	stages, err := t.File.Stages(b.history)
	return err == nil && len(stages) == 1
}

// sync needs a task that has been read. It stores much that is new in several steps.
func (t *Task) sync(durability archive.Durability, b brought) (s *archive.Snapshot, err error) {
	stages, err := t.File.Stages(b.history)
	for i := 0; i < len(stages) && err == nil; i++ {
		stage := b
		if stage.history = stages[i]; i < len(stages)-1 {
			stage.usage = nil
		}
		var warning *events.Warned
		s, err = t.Store(durability, func(c *archive.Change) (err error) {
			warning, err = t.syncStage(c, stage)
			return err
		})
		if err == nil && warning != nil {
			t.m.listen(*warning)
		}
		b.arrival = match.Arrival{}
	}
	return s, err
}

// syncStage makes a history the task's. It returns what the user should be told once that is stored, if anything.
func (t *Task) syncStage(c *archive.Change, b brought) (*events.Warned, error) {
	synced, err := c.Sync(b.history, b.arrival.Compacted)
	if err != nil {
		return nil, err
	}
	c.Backdate(b.times)
	warning := t.followAgent(c, b, synced)
	if b.arrival.Trail != nil {
		*c.Trail() = *b.arrival.Trail
	}
	t.learnFromMessages(c, synced.Fresh, b.usage)
	return warning, nil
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
