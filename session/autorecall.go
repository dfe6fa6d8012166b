package session

import (
	"context"
	"log/slog"

	"condenser/internal/slow"
	"condenser/session/archive"
	"condenser/session/recall"
)

// WithRecall adds to a context what answers a new turn of the human, if autoRecall is on. A failure leaves the context as it is.
func (m *Manager) WithRecall(ctx context.Context, sent Context, prompt string, pending int) (Context, error) {
	s := sent.Of
	if !m.SettingsOf(s).Settings.AutoRecall || (!recall.HasFolded(s) && m.Projects.RecalledBy(s) == "") {
		return sent, nil
	}
	turn := recall.NewTurn(s, prompt)
	if turn.Words == "" {
		return sent, nil
	}
	slow.Begin(ctx)
	richer, err := m.addRecall(ctx, sent, turn, pending)
	if err != nil {
		slog.Debug("the turn goes without autoRecall", "task", s.ID(), "cause", err)
		return sent, ctx.Err()
	}
	return richer, nil
}

// addRecall searches with no lock held, and then stores what it found unless the task has moved.
func (m *Manager) addRecall(ctx context.Context, sent Context, turn recall.Turn, pending int) (Context, error) {
	s := sent.Of
	t := m.tasks.Lock(s.ID())
	b := t.Budget(s)
	t.Unlock()
	found, isWanted, err := m.Indexer.ForTurn(ctx, s, turn, m.Projects.RecalledBy(s), b.RoomForRecall(recall.MostTokens, pending))
	if !isWanted {
		return sent, err
	}
	isUnmoved := func(now *archive.Snapshot) bool {
		return now.Progress().Instance == s.Progress().Instance && now.Position() == s.Position() && now.Context().Key == s.Context().Key
	}
	return With(m, s.ID(), func(t *Task) (Context, error) {
		now, err := t.Store(archive.MayHold, func(c *archive.Change) error {
			if isUnmoved(c.Now()) && len(c.Now().Additions()) == len(s.Additions()) {
				c.Add(found)
			}
			return nil
		})
		if err != nil || !isUnmoved(now) {
			return sent, err
		}
		return t.Serve(now, t.Budget(now), b.Scale(pending), sent.Condensation)
	})
}
