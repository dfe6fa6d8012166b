package recall

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"condenser/internal/repository"
	"condenser/internal/slow"
	"condenser/session/archive"
)

// Tasks gives a task as it is after all earlier calls on it.
type Tasks interface {
	Snapshot(taskID string) (*archive.Snapshot, error)
}

// Finder searches and reads a data folder's tasks by their ids. Its calls may be slow, and hold up nobody.
type Finder struct {
	Indexes Indexes
	Tasks   Tasks
}

func (f Finder) snapshot(ctx context.Context, taskID string) (*archive.Snapshot, error) {
	defer slow.Begin(ctx)
	return f.Tasks.Snapshot(taskID)
}

// Search is the user's. It ranks the passages of a task's originals, of a project's, or of all tasks'.
func (f Finder) Search(ctx context.Context, params SearchParams) (Found, error) {
	var scope Scope
	switch {
	case params.AllTasks:
		scope.Others = func(archive.Summary) bool { return true }
	case params.Project != "":
		root := repository.Root(params.Project)
		scope.Others = func(task archive.Summary) bool { return task.Project == root }
	default:
		return f.SearchWithin(ctx, params, Reach{Own: params.TaskID})
	}
	slow.Begin(ctx)
	return f.Indexes.Search(ctx, scope, params)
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
func (f Finder) SearchWithin(ctx context.Context, params SearchParams, reach Reach) (Found, error) {
	scope, isShared := Scope{IsShared: true}, SharedWith(reach.Project)
	// A range belongs to one task.
	if reach.Project != "" && (reach.Own == "" || params.Range == "") {
		scope.Others = isShared
	}
	var err error
	switch {
	case reach.Other != "":
		_, err = f.shared(ctx, reach)
		scope.Others = func(task archive.Summary) bool { return task.TaskID == reach.Other && isShared(task) }
	case reach.Own == "" && reach.Project != "":
		slow.Begin(ctx)
		params.Project = reach.Project
	default:
		scope.Own, err = f.snapshot(ctx, reach.Own)
	}
	if err != nil {
		return Found{}, err
	}
	found, err := f.Indexes.Search(ctx, scope, params)
	// What is wrong with a file of any project is the user's business.
	return Found{Hits: found.Hits}, err
}

// Read returns a page of an original.
func (f Finder) Read(ctx context.Context, params ReadParams) (Page, error) {
	taskID, handle := SplitHandle(params.TaskID, params.Handle)
	if params.TaskID != "" && taskID != params.TaskID {
		return Page{}, fmt.Errorf("the handle belongs to task %q, not to %q: name one task only", taskID, params.TaskID)
	}
	s, err := f.snapshot(ctx, taskID)
	if err != nil {
		return Page{}, err
	}
	params.Handle = handle
	return Read(ctx, s, params)
}

// ReadShared is Read for an agent, in the task Other of its reach.
func (f Finder) ReadShared(ctx context.Context, params ReadParams, reach Reach) (Page, error) {
	s, err := f.shared(ctx, reach)
	if err != nil {
		return Page{}, err
	}
	return ReadShared(ctx, s, params)
}

func (f Finder) shared(ctx context.Context, reach Reach) (*archive.Snapshot, error) {
	s, err := f.snapshot(ctx, reach.Other)
	if errors.Is(err, archive.ErrNotFound) || (err == nil && !SharedWith(reach.Project)(s.Summary())) {
		return nil, NotInProject(reach.Other)
	}
	return s, err
}

// activeTasks is how many of the tasks that changed last may have an agent at work.
const activeTasks = 16

// TasksHolding lists the active tasks whose context holds a word.
func (f Finder) TasksHolding(ctx context.Context, word string) (taskIDs []string, err error) {
	slow.Begin(ctx)
	listing, err := f.Indexes.Folder.List()
	for _, listed := range listing.Tasks[:min(len(listing.Tasks), activeTasks)] {
		// A task that can't be read is not one in which an agent has just taken a turn.
		s, err := f.Tasks.Snapshot(listed.TaskID)
		holdsWord := func(number int) bool {
			return s.Kept(number) != nil && bytes.Contains(s.Kept(number).Raw, []byte(word))
		}
		if err == nil && slices.ContainsFunc(s.Branch(), holdsWord) {
			taskIDs = append(taskIDs, listed.TaskID)
		}
	}
	return taskIDs, err
}
