package session

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"condenser/session/archive"
)

// This file deletes old tasks, as the setting keepDays asks.

const (
	day = 24 * time.Hour
	// expiryFile, in the data folder, holds the time at which any process last looked for old tasks.
	expiryFile = "expired-at"
)

// KeepExpiring calls Expire in the background: now, and every hour until Close. It is for processes that live long.
// A change of keepDays waits for the next hour, so the 3 that is saved on the way to 30 deletes nothing.
func (m *Manager) KeepExpiring() {
	m.background.Go("deleting old tasks", func() {
		for hours := time.Tick(time.Hour); ; {
			m.Expire(m.background)
			select {
			case <-hours:
			case <-m.background.Done():
				return
			}
		}
	})
}

// Expire deletes the tasks that are older than keepDays, unless some process has done so in the last day.
// It spares those that this process is using, and those with a pin or a checkpoint. What fails is tried again the next day.
func (m *Manager) Expire(ctx context.Context) {
	days, stamp := m.Settings("").KeepDays, filepath.Join(m.DataDir(), expiryFile)
	// Their indexes go too, and those of the tasks whose files were removed by hand.
	defer m.indexes.Sweep() //nolint:errcheck // a list of the tasks will meet the same error
	if days == 0 {
		return
	}
	text, _ := os.ReadFile(stamp)
	if last, err := time.Parse(time.RFC3339, string(text)); err == nil && time.Since(last).Abs() < day {
		return
	}
	oldest := time.Now().AddDate(0, 0, -days)
	listing, _ := m.List()
	for _, listed := range listing.Tasks {
		if ctx.Err() != nil {
			return
		}
		if listed.UpdatedAt.Before(oldest) && !slices.ContainsFunc(m.known(), func(t *task) bool { return t.id == listed.TaskID }) {
			deleted, err := expire(m.folder.Task(listed.TaskID), oldest)
			slog.Debug("past keepDays", "task", listed.TaskID, "deleted", deleted, "failed", err != nil)
		}
	}
	_ = os.WriteFile(stamp, []byte(time.Now().UTC().Format(time.RFC3339)), 0o600)
}

// expire reads the task's age again, since another process may have taken it up meanwhile.
func expire(file *archive.Task, oldest time.Time) (deleted bool, err error) {
	s, err := file.Read()
	if err != nil {
		return false, err
	}
	if changed := s.Summary().UpdatedAt; changed.IsZero() || !changed.Before(oldest) || len(s.Pins()) > 0 || len(s.Checkpoints()) > 0 {
		return false, nil
	}
	err = file.Delete()
	return err == nil, err
}
