package session

import (
	"context"
	"log/slog"

	"condenser/experiments"
	"condenser/session/archive"
	"condenser/session/recall"
)

// withRecall adds to a context what answers a new turn of the human, if autoRecall is on. A failure leaves the context as it is.
func (m *Manager) withRecall(ctx context.Context, sent Context, prompt string, pending int) (Context, error) {
	s := sent.of
	if !m.SettingsOf(s).Settings.AutoRecall || (!recall.HasFolded(s) && m.memoryOf(s) == "") {
		return sent, nil
	}
	turn := recall.NewTurn(s, prompt)
	if turn.Words == "" {
		return sent, nil
	}
	Slow(ctx)
	richer, err := m.addRecall(ctx, sent, turn, pending)
	if err != nil {
		slog.Debug("the turn goes without autoRecall", "task", s.ID(), "cause", err)
		return sent, ctx.Err()
	}
	return richer, nil
}

// memoryOf is the project whose other tasks a task recalls, or is empty.
func (m *Manager) memoryOf(s *archive.Snapshot) string {
	if !remembers(m.SettingsOf(s).Settings, s.Summary()) {
		return ""
	}
	return s.Summary().Project
}

// addRecall searches with no lock held, and then stores what it found unless the task has moved.
func (m *Manager) addRecall(ctx context.Context, sent Context, turn recall.Turn, pending int) (Context, error) {
	s := sent.of
	t := m.lock(s.ID())
	b := t.budget(s)
	t.Unlock()
	found, isWanted, err := m.indexes.ForTurn(ctx, s, turn, m.memoryOf(s), b.RoomForRecall(recall.MostTokens, pending))
	if found.IsBehind {
		m.catchUpLater(m.memoryOf(s))
	}
	if !isWanted {
		return sent, err
	}
	isUnmoved := func(now *archive.Snapshot) bool {
		return now.Progress().Instance == s.Progress().Instance && now.Position() == s.Position() && now.Context().Key == s.Context().Key
	}
	return with(m, s.ID(), func(t *task) (Context, error) {
		now, err := t.update(archive.MayHold, func(c *archive.Change) error {
			if isUnmoved(c.Now()) && len(c.Now().Additions()) == len(s.Additions()) {
				c.Add(found.Addition)
			}
			return nil
		})
		if err != nil || !isUnmoved(now) {
			return sent, err
		}
		return t.serve(now, t.budget(now), b.Scale(pending), sent.Condensation)
	})
}

// recallAtStart words what a project's other tasks hold on the first prompt of a task that is yet to be stored.
func (m *Manager) recallAtStart(ctx context.Context, settings experiments.Settings, task archive.Summary, prompt string) string {
	if !settings.AutoRecall || !remembers(settings, task) || prompt == "" {
		return ""
	}
	found, err := m.indexes.ForFirstTurn(ctx, task.TaskID, prompt, task.Project)
	if err != nil {
		slog.Debug("the turn goes without autoRecall", "task", task.TaskID, "cause", err)
	}
	if found.IsBehind {
		m.catchUpLater(task.Project)
	}
	return found.Text
}
