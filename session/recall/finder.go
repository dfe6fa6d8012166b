package recall

import (
	"context"
	"errors"
	"fmt"

	"condenser/experiments"
	"condenser/internal/repository"
	"condenser/internal/slow"
	"condenser/session/archive"
)

// Tasks gives a task as it is after all earlier calls on it.
type Tasks interface {
	Snapshot(taskID string) (*archive.Snapshot, error)
}

// Settings gives those in force for a folder, and for a task.
type Settings interface {
	Settings(folder string) experiments.Settings
	SettingsOf(*archive.Snapshot) *experiments.Resolution
}

// Finder searches and reads a data folder's tasks by their ids. Its calls may be slow, and hold up nobody.
type Finder struct {
	Indexes  Indexes
	Tasks    Tasks
	Settings Settings
}

func (f Finder) snapshot(ctx context.Context, taskID string) (*archive.Snapshot, error) {
	defer slow.Begin(ctx)
	return f.Tasks.Snapshot(taskID)
}

// Search is the user's. It ranks the passages of a task's originals, of a project's, or of all tasks'.
func (f Finder) Search(ctx context.Context, params SearchParams) (_ Found, err error) {
	var within scope
	switch {
	case params.AllTasks:
		within.others = func(archive.Summary) bool { return true }
	case params.Project != "":
		root := repository.Root(params.Project)
		within.others = func(task archive.Summary) bool { return task.Project == root }
	default:
		if within.own, err = f.snapshot(ctx, params.TaskID); err != nil {
			return Found{}, err
		}
	}
	return f.Indexes.search(ctx, within, params)
}

// SearchFor is Search for an agent. The TaskID is the one that it has named, if any.
func (f Finder) SearchFor(ctx context.Context, caller Caller, params SearchParams) ([]Hit, error) {
	r, err := f.reachOf(ctx, caller, params.TaskID, "")
	within := scope{isShared: true}
	switch {
	case err != nil:
	case r.other != "":
		_, err = f.shared(ctx, r)
		within.others = func(task archive.Summary) bool { return task.TaskID == r.other && sharedWith(r.project)(task) }
	case r.own == "" && r.project != "":
		params.Project, within.others = r.project, sharedWith(r.project)
	default:
		// A range belongs to one task.
		if within.own, err = f.snapshot(ctx, r.own); r.project != "" && params.Range == "" {
			within.others = sharedWith(r.project)
		}
	}
	if err != nil {
		return nil, err
	}
	// What is wrong with a file of any project is the user's business.
	found, err := f.Indexes.search(ctx, within, params)
	return found.Hits, err
}

// Read is the user's. It returns a page of an original.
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
	return reading{ReadParams: params}.page(ctx, s)
}

// ReadFor is Read for an agent, and also names the task that was read. The TaskID is the one that it has named, if any.
func (f Finder) ReadFor(ctx context.Context, caller Caller, params ReadParams) (taskID string, _ Page, _ error) {
	inHandle, handle := SplitHandle("", params.Handle)
	r, err := f.reachOf(ctx, caller, params.TaskID, inHandle)
	params.TaskID, params.Abandoned, params.Dropped = r.own, false, false
	switch {
	case err != nil:
		return "", Page{}, err
	case r.own == "" && r.other == "":
		return "", Page{}, errors.New("the handle names no task: write it as a search gives it, such as task/m12")
	case r.other == "":
		page, err := f.Read(ctx, params)
		return r.own, page, err
	}
	s, err := f.shared(ctx, r)
	if err != nil {
		return "", Page{}, err
	}
	params.Handle = handle
	page, err := readShared(ctx, s, params)
	return r.other, page, err
}

func (f Finder) shared(ctx context.Context, r reach) (*archive.Snapshot, error) {
	s, err := f.snapshot(ctx, r.other)
	if errors.Is(err, archive.ErrNotFound) || (err == nil && !sharedWith(r.project)(s.Summary())) {
		return nil, notShared(r.other)
	}
	return s, err
}
