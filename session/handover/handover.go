// Package handover finds an earlier task that another is to carry on, and reads what it hands over.
//
// It changes no task and has no locks. Its calls take the earlier task's lock, so their caller may hold none.
package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"condenser/internal/repository"
	"condenser/session/archive"
	"condenser/session/recall"
)

// lastTask stands for the project's latest task, wherever one is named to be carried on.
const lastTask = "last"

// Finder looks among the tasks of a data folder.
type Finder struct {
	Indexes recall.Indexes
	Tasks   recall.Tasks
}

// Candidates lists the tasks of a folder's project that heir could carry on, the newest first.
func (f Finder) Candidates(folder, heir string) ([]archive.Summary, error) {
	root := repository.Root(folder)
	return f.Indexes.Tasks(func(task archive.Summary) bool {
		return folder != "" && task.Project == root && task.TaskID != heir && task.Parent == "" && task.Length > 0
	})
}

// find returns the task that heir is to carry on.
func (f Finder) find(name, folder, heir string) (*archive.Snapshot, error) {
	if name == lastTask && !f.Indexes.Folder.File(name).Exists() {
		tasks, err := f.Candidates(folder, heir)
		if len(tasks) == 0 {
			return nil, errors.Join(errors.New("this project has no earlier task: name one from `condenser tasks --all`"), err)
		}
		name = tasks[0].TaskID
	}
	if name == heir {
		return nil, fmt.Errorf("%q is this task itself: name an earlier one", name)
	}
	s, err := f.Tasks.Snapshot(name)
	if errors.Is(err, archive.ErrNotFound) {
		return nil, fmt.Errorf("there is no task %q to carry on: `condenser tasks` lists those that exist", name)
	} else if err == nil && len(s.Past()) == 0 {
		return nil, fmt.Errorf("task %q has no messages to carry on: name another", name)
	}
	return s, err
}

// Legacy reads all that the named task hands over to heir.
func (f Finder) Legacy(ctx context.Context, name, folder, heir string) (*archive.Legacy, error) {
	s, err := f.find(name, folder, heir)
	if err != nil {
		return nil, err
	}
	return s.Legacy(ctx)
}

// HasInherited reports whether a task carries on the one that is named.
func (f Finder) HasInherited(taskID, name string) bool {
	s, err := f.Tasks.Snapshot(taskID)
	return err == nil && slices.ContainsFunc(s.Handovers(), func(h archive.Handover) bool { return h.TaskID == name || name == lastTask })
}

// An Offer is an earlier task for the first conversation of a run. A nil one is none. It is safe for concurrent use.
type Offer struct {
	Task archive.Summary
	// isTaken is set once a request that had it was answered. Until then an agent may start its conversation anew.
	isTaken atomic.Bool
}

// Offer finds a task for the requests of an agent in a folder.
func (f Finder) Offer(name, folder string) (*Offer, error) {
	s, err := f.find(name, folder, "")
	if err != nil {
		return nil, err
	}
	return &Offer{Task: s.Summary()}, nil
}

// IsWaiting reports whether no conversation has taken it up yet.
func (o *Offer) IsWaiting() bool { return o != nil && !o.isTaken.Load() }

// Take ends the wait.
func (o *Offer) Take() {
	if o != nil {
		o.isTaken.Store(true)
	}
}
