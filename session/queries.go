package session

import (
	"context"
	"errors"

	"condenser/internal/slow"
	"condenser/session/archive"
	"condenser/session/plan"
	"condenser/session/report"
)

// This file has the calls that only read.

// View returns a task as it is after all earlier calls. Its methods need no lock.
func (m *Manager) View(ctx context.Context, taskID string) (report.Task, error) {
	defer slow.Begin(ctx)
	return reading(m, taskID, func(t *Task, s *archive.Snapshot) (report.Task, error) { return t.View(s), nil })
}

// Snapshot returns a task's stored state alone.
func (m *Manager) Snapshot(taskID string) (*archive.Snapshot, error) {
	return With(m, taskID, func(t *Task) (*archive.Snapshot, error) { return t.File.Read() })
}

// Status reads none of the history, and so is quick.
func (m *Manager) Status(taskID string) (report.Status, error) {
	return reading(m, taskID, func(t *Task, s *archive.Snapshot) (report.Status, error) { return t.View(s).Status(), nil })
}

// Handoff returns the task as condensed text for a fresh chat. It changes nothing and calls no model.
func (m *Manager) Handoff(ctx context.Context, taskID string) (string, error) {
	task, err := m.View(ctx, taskID)
	if err != nil {
		return "", err
	}
	return plan.Handoff(task.Snapshot, task.Budget)
}

// ControlOf is the socket of the other process that served a task last, or is empty.
func (m *Manager) ControlOf(taskID string) string {
	s, err := m.Snapshot(taskID)
	if err != nil || s.Setup().Serving.Owner == m.ID {
		return ""
	}
	return s.Setup().Serving.Control
}

// Stats sums up one task or, with no id, all that can be read.
func (m *Manager) Stats(taskID string) (report.Stats, error) {
	if taskID != "" {
		return m.StatsOf([]string{taskID})
	}
	listing, err := m.List()
	var taskIDs []string
	for _, listed := range listing.Tasks {
		taskIDs = append(taskIDs, listed.TaskID)
	}
	stats, _ := m.StatsOf(taskIDs)
	return stats, err
}

// StatsOf sums up several tasks. Those that can't be read are left out, and named in the error.
func (m *Manager) StatsOf(taskIDs []string) (stats report.Stats, err error) {
	stats = report.NoStats()
	for _, taskID := range taskIDs {
		task, failure := m.View(context.Background(), taskID)
		if failure == nil {
			failure = stats.Add(task)
		}
		err = errors.Join(err, failure)
	}
	return stats, err
}
