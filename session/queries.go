package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
)

// This file has the calls that only read. They may be slow, and hold up nobody.

// View returns a task as it is after all earlier calls. Its methods need no lock.
func (m *Manager) View(ctx context.Context, taskID string) (report.Task, error) {
	defer Slow(ctx)
	return reading(m, taskID, func(t *task, s *archive.Snapshot) (report.Task, error) { return t.view(s), nil })
}

func viewing[T any](ctx context.Context, m *Manager, taskID string, fn func(report.Task) (T, error)) (result T, err error) {
	view, err := m.View(ctx, taskID)
	if err != nil {
		return result, err
	}
	result, err = fn(view)
	return result, explainNotFound(err, taskID)
}

// Snapshot returns a task's stored state alone.
func (m *Manager) Snapshot(taskID string) (*archive.Snapshot, error) {
	return with(m, taskID, func(t *task) (*archive.Snapshot, error) { return t.file.Read() })
}

// Status reads none of the history, and so is quick.
func (m *Manager) Status(taskID string) (report.Status, error) {
	return viewing(context.Background(), m, taskID, func(t report.Task) (report.Status, error) { return t.Status(), nil })
}

// Outline lists the messages and condensations of the current branch, or of the one that ends in a given message.
func (m *Manager) Outline(ctx context.Context, taskID, branch string) (report.Outline, error) {
	return viewing(ctx, m, taskID, func(t report.Task) (report.Outline, error) { return t.Outline(ctx, branch) })
}

// Branches lists a task's abandoned branches, the newest first.
func (m *Manager) Branches(ctx context.Context, taskID string) ([]report.Branch, error) {
	return viewing(ctx, m, taskID, func(t report.Task) ([]report.Branch, error) { return t.Branches(ctx) })
}

// Export writes all of a task as "json" or "markdown".
func (m *Manager) Export(ctx context.Context, taskID, as string) (string, error) {
	return viewing(ctx, m, taskID, func(t report.Task) (string, error) { return t.Export(ctx, as) })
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
		_, failure := viewing(context.Background(), m, taskID, func(t report.Task) (any, error) { return nil, stats.Add(t) })
		err = errors.Join(err, failure)
	}
	return stats, err
}

// Read returns a page of an original.
func (m *Manager) Read(ctx context.Context, params recall.ReadParams) (recall.Page, error) {
	taskID, handle := recall.SplitHandle(params.TaskID, params.Handle)
	if params.TaskID != "" && taskID != params.TaskID {
		return recall.Page{}, fmt.Errorf("the handle belongs to task %q, not to %q: name one task only", taskID, params.TaskID)
	}
	params.Handle = handle
	return viewing(ctx, m, taskID, func(t report.Task) (recall.Page, error) { return recall.Read(ctx, t.Snapshot, params) })
}

// activeTasks is how many of the tasks that changed last may have an agent at work.
const activeTasks = 16

// TasksHolding lists the active tasks whose context holds a word.
func (m *Manager) TasksHolding(ctx context.Context, word string) (taskIDs []string, err error) {
	Slow(ctx)
	listing, err := m.List()
	for _, listed := range listing.Tasks[:min(len(listing.Tasks), activeTasks)] {
		// A task that can't be read is not one in which an agent has just taken a turn.
		s, err := m.Snapshot(listed.TaskID)
		holdsWord := func(number int) bool {
			return s.Kept(number) != nil && bytes.Contains(s.Kept(number).Raw, []byte(word))
		}
		if err == nil && slices.ContainsFunc(s.Branch(), holdsWord) {
			taskIDs = append(taskIDs, listed.TaskID)
		}
	}
	return taskIDs, err
}
