package session

import (
	"context"
	"errors"
	"fmt"

	"condenser/internal/repository"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
)

// Search is the user's. It ranks the passages of a task's originals, of a project's, or of all tasks'.
func (m *Manager) Search(ctx context.Context, params recall.SearchParams) (recall.Found, error) {
	var scope recall.Scope
	switch {
	case params.AllTasks:
		scope.Others = func(archive.Summary) bool { return true }
	case params.Project != "":
		root := repository.Root(params.Project)
		scope.Others = func(task archive.Summary) bool { return task.Project == root }
	default:
		return m.SearchWithin(ctx, params, Reach{Own: params.TaskID})
	}
	Slow(ctx)
	return m.indexes.Search(ctx, scope, params)
}

// Reach is what an agent's call covers.
type Reach struct {
	// Own is its own task, which it sees as it is.
	Own string
	// Project is the one whose memory it sees as well, or only the task Other of that.
	Project, Other string
}

// NotInProject is the error for a task that an agent may not reach. It is the same for one that doesn't exist.
func NotInProject(taskID string) error {
	return fmt.Errorf("task %q is not one that this project shares: a search gives the handles that can be read", taskID)
}

// SearchWithin is Search for an agent.
func (m *Manager) SearchWithin(ctx context.Context, params recall.SearchParams, reach Reach) (recall.Found, error) {
	scope, isShared := recall.Scope{IsShared: true}, recall.SharedWith(reach.Project)
	// A range belongs to one task.
	if reach.Project != "" && (reach.Own == "" || params.Range == "") {
		scope.Others = isShared
	}
	var err error
	switch {
	case reach.Other != "":
		_, err = m.shared(ctx, reach)
		scope.Others = func(task archive.Summary) bool { return task.TaskID == reach.Other && isShared(task) }
	case reach.Own == "" && reach.Project != "":
		Slow(ctx)
		params.Project = reach.Project
	default:
		scope.Own, err = viewing(ctx, m, reach.Own, func(t report.Task) (*archive.Snapshot, error) { return t.Snapshot, nil })
	}
	if err != nil {
		return recall.Found{}, err
	}
	found, err := m.indexes.Search(ctx, scope, params)
	// What is wrong with a file of any project is the user's business.
	return recall.Found{Hits: found.Hits}, explainNotFound(err, reach.Own)
}

// ReadShared is Read for an agent, in the task Other of its reach.
func (m *Manager) ReadShared(ctx context.Context, params recall.ReadParams, reach Reach) (recall.Page, error) {
	s, err := m.shared(ctx, reach)
	if err != nil {
		return recall.Page{}, err
	}
	return recall.ReadShared(ctx, s, params)
}

func (m *Manager) shared(ctx context.Context, reach Reach) (*archive.Snapshot, error) {
	view, err := m.View(ctx, reach.Other)
	if errors.Is(err, archive.ErrNotFound) || (err == nil && !recall.SharedWith(reach.Project)(view.Summary())) {
		return nil, NotInProject(reach.Other)
	}
	return view.Snapshot, err
}

// tasksOf lists a project's tasks, the newest first.
func (m *Manager) tasksOf(project string) ([]archive.Summary, error) {
	return m.indexes.Tasks(func(task archive.Summary) bool { return task.Project == project })
}

// HasTasks reports whether any task belongs to a project.
func (m *Manager) HasTasks(project string) bool {
	return m.indexes.Has(func(task archive.Summary) bool { return task.Project == project })
}
