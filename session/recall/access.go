package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"condenser/internal/repository"
	"condenser/session/archive"
)

// This file decides which tasks an agent's call may reach: its own and, with projectMemory on, those that its project shares.
// Throughout, named is the call's taskId, which may be empty or a ticket, and inHandle the task in its handle.

// Caller is what is known of the agent that calls a recall tool.
type Caller struct {
	// Own is its task, if that is known. Otherwise a call must name a task or a ticket.
	Own string
	// Within lists the only tasks that may be its own. Empty allows all.
	Within []string
	// Folder is where it seems to work, if that is known.
	Folder string
	// InPlugin says that it surely works there, and that its history is archived only after each turn, which is too late for a new ticket.
	InPlugin bool
}

// knownTask is the caller's own task or another of its run's, which are all of one project. It is empty if there is neither.
func (c Caller) knownTask() string { return cmp.Or(append([]string{c.Own}, c.Within...)...) }

func (c Caller) mayOwn(taskID string) bool {
	return len(c.Within) == 0 || slices.Contains(c.Within, taskID)
}

// reach is what a call covers.
type reach struct {
	// own is the caller's task, which it sees as it is.
	own string
	// project is the one whose memory it sees as well, or only the task other of that.
	project, other string
}

// notShared is the error for a task that an agent may not reach. It is the same for one that doesn't exist.
func notShared(taskID string) error {
	return fmt.Errorf("task %q is not one that this project shares: a search gives the handles that can be read", taskID)
}

func (f Finder) reachOf(ctx context.Context, c Caller, named, inHandle string) (reach, error) {
	var r reach
	var hasMemory bool
	known, err := f.Tasks.Snapshot(c.knownTask())
	if err == nil {
		r.project, hasMemory = known.Summary().Project, f.Settings.SettingsOf(known).Settings.ProjectMemory
	} else {
		hasMemory = f.Settings.Settings(c.Folder).ProjectMemory
	}
	switch {
	case !hasMemory:
		return f.reachOfOneTask(ctx, c, cmp.Or(named, inHandle))
	case c.knownTask() == "":
		return f.reachOfUnknownCaller(ctx, c, named, inHandle)
	}
	// A plugin stores a task only after its first turn.
	isUnstored := errors.Is(err, archive.ErrNotFound) && c.Folder != ""
	if isUnstored {
		r.project = repository.Root(c.Folder)
	}
	switch target := cmp.Or(inHandle, named); {
	case target != "" && target != c.Own && !slices.Contains(c.Within, target) && !IsTicket(target):
		r.other = target
	case !isUnstored:
		r.own, err = f.ownTask(ctx, c, target)
		return r, err
	}
	return r, nil
}

func (f Finder) reachOfOneTask(ctx context.Context, c Caller, named string) (reach, error) {
	own, err := f.ownTask(ctx, c, named)
	if err == nil && c.InPlugin && own != c.Own {
		if project := f.summaryOf(own).Project; project != "" && project != cmp.Or(f.summaryOf(c.Own).Project, repository.Root(c.Folder)) {
			err = notShared(own)
		}
	}
	return reach{own: own}, err
}

// reachOfUnknownCaller takes a taskId for the caller's own, unless that can't be.
func (f Finder) reachOfUnknownCaller(ctx context.Context, c Caller, named, inHandle string) (reach, error) {
	// Only a plugin's server is sure to start in the caller's project.
	here := repository.Root(c.Folder)
	if here != "" && !c.InPlugin && !f.Indexes.HasTasks(here) {
		here = ""
	}
	if project := cmp.Or(here, f.summaryOf(inHandle).Project); named == "" && project != "" {
		return reach{project: project, other: inHandle}, nil
	}
	own, err := f.ownTask(ctx, c, cmp.Or(named, inHandle))
	if err != nil {
		return reach{}, err
	}
	s, err := f.Tasks.Snapshot(own)
	if err != nil {
		return reach{}, err
	}
	r := reach{own: own, project: s.Summary().Project}
	isElsewhere := here != "" && r.project != here && !IsTicket(named)
	switch {
	case c.InPlugin && (isElsewhere || !s.Setup().Hosting.AddsOnly):
		// Any other task's plugin would have said who calls.
		return reach{project: here, other: cmp.Or(inHandle, own)}, nil
	case isElsewhere && r.project != "":
		return reach{}, fmt.Errorf("task %q belongs to another project than this folder does: call from that project's folder, if it is yours", own)
	case inHandle != own:
		r.other = inHandle
	}
	return r, nil
}

// ownTask returns the caller's own task.
func (f Finder) ownTask(ctx context.Context, c Caller, named string) (string, error) {
	switch {
	case named == "" && c.Own == "" && c.InPlugin:
		return "", errors.New("no task is named: call again with the taskId in <condensed_history>. If you have no such message, nothing has been condensed")
	case named == "" && c.Own == "":
		return "", newTicketError("no task is named")
	case named == "", IsTicket(named) && c.Own != "" && f.hasTicket(c.Own, named):
		return c.Own, nil
	case IsTicket(named) && c.Own == "":
		return f.taskForTicket(ctx, c, named)
	case named != c.Own && len(c.Within) == 0 && f.summaryOf(named).Private:
		if c.Own != "" {
			return "", fmt.Errorf("task %q is private: leave the task out to recall your own", named)
		} else if c.InPlugin {
			return "", fmt.Errorf("task %q is private, so its id is not enough: if <condensed_history> gives another taskId, call again with that, or else carry on without it", named)
		}
		return "", newTicketError(fmt.Sprintf("task %q is private, so its id is not enough", named))
	case c.mayOwn(named):
		return named, nil
	case len(c.Within) == 1 && c.Own != "":
		return "", fmt.Errorf("only task %q can be recalled here: leave the task out", c.Own)
	}
	return "", fmt.Errorf("task %q is none of this run's, so it can't be recalled here: leave the task out", named)
}

// summaryOf is zero for a task that can't be read.
func (f Finder) summaryOf(taskID string) archive.Summary {
	s, err := f.Tasks.Snapshot(taskID)
	if err != nil {
		return archive.Summary{}
	}
	return s.Summary()
}
