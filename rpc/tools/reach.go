package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"condenser/internal/repository"
	"condenser/session/archive"
	"condenser/session/recall"
)

// This file decides which tasks a call may reach. named is its taskId, which may be empty or a ticket, and inHandle its handle's task.

func (a Agent) reach(ctx context.Context, named, inHandle string) (recall.Reach, error) {
	switch {
	case !a.hasProjectMemory():
		return a.reachOfOneTask(ctx, cmp.Or(named, inHandle))
	case a.Own != "" || len(a.Within) > 0:
		return a.reachOfKnownCaller(ctx, named, inHandle)
	}
	return a.reachOfUnknownCaller(ctx, named, inHandle)
}

func (a Agent) reachOfOneTask(ctx context.Context, named string) (recall.Reach, error) {
	own, err := a.resolveTask(ctx, named)
	if err == nil && a.InPlugin && own != a.Own {
		if project := a.summaryOf(own).Project; project != "" && project != cmp.Or(a.summaryOf(a.Own).Project, repository.Root(a.Folder)) {
			err = recall.NotInProject(own)
		}
	}
	return recall.Reach{Own: own}, err
}

func (a Agent) reachOfKnownCaller(ctx context.Context, named, inHandle string) (recall.Reach, error) {
	own := a.Own
	if own == "" {
		own = a.Within[0] // a run's tasks are of one project
	}
	s, err := a.Tasks.Snapshot(own)
	var reach recall.Reach
	if err == nil {
		reach.Project = s.Summary().Project
	}
	// A plugin stores a task only after its first turn.
	isUnstored := errors.Is(err, archive.ErrNotFound) && a.Folder != ""
	if isUnstored {
		reach.Project = repository.Root(a.Folder)
	}
	switch target := cmp.Or(inHandle, named); {
	case target != "" && target != a.Own && !slices.Contains(a.Within, target) && !IsTicket(target):
		reach.Other = target
	case !isUnstored:
		reach.Own, err = a.resolveTask(ctx, target)
		return reach, err
	}
	return reach, nil
}

// reachOfUnknownCaller takes a taskId for the caller's own, unless that can't be.
func (a Agent) reachOfUnknownCaller(ctx context.Context, named, inHandle string) (recall.Reach, error) {
	here := a.folderProject()
	if project := cmp.Or(here, a.summaryOf(inHandle).Project); named == "" && project != "" {
		return recall.Reach{Project: project, Other: inHandle}, nil
	}
	own, err := a.resolveTask(ctx, cmp.Or(named, inHandle))
	if err != nil {
		return recall.Reach{}, err
	}
	s, err := a.Tasks.Snapshot(own)
	if err != nil {
		return recall.Reach{}, err
	}
	reach := recall.Reach{Own: own, Project: s.Summary().Project}
	isElsewhere := here != "" && reach.Project != here && !IsTicket(named)
	switch {
	case a.InPlugin && (isElsewhere || !s.Setup().Hosting.AddsOnly):
		// Any other task's plugin would have said who calls.
		return recall.Reach{Project: here, Other: cmp.Or(inHandle, own)}, nil
	case isElsewhere && reach.Project != "":
		return recall.Reach{}, fmt.Errorf("task %q belongs to another project than this folder does: call from that project's folder, if it is yours", own)
	case inHandle != own:
		reach.Other = inHandle
	}
	return reach, nil
}

// folderProject is the project that the server was started in. Only a plugin's is sure to start in one.
func (a Agent) folderProject() string {
	if root := repository.Root(a.Folder); root != "" && (a.InPlugin || a.Tasks.Projects.HasTasks(root)) {
		return root
	}
	return ""
}

// summaryOf is zero for a task that can't be read.
func (a Agent) summaryOf(taskID string) archive.Summary {
	s, err := a.Tasks.Snapshot(taskID)
	if err != nil {
		return archive.Summary{}
	}
	return s.Summary()
}

// resolveTask returns the caller's own task.
func (a Agent) resolveTask(ctx context.Context, named string) (string, error) {
	switch {
	case named == "" && a.Own == "" && a.InPlugin:
		return "", errors.New("no task is named: call again with the taskId in <condensed_history>. If you have no such message, nothing has been condensed")
	case named == "" && a.Own == "":
		return "", newTicketError("no task is named")
	case named == "":
		return a.Own, nil
	case IsTicket(named) && a.Own == "":
		return a.taskForTicket(ctx, named)
	case named != a.Own && len(a.Within) == 0 && a.summaryOf(named).Private:
		if a.InPlugin {
			return "", fmt.Errorf("task %q is private, and this server can't tell that it is yours: carry on without it", named)
		}
		return "", newTicketError(fmt.Sprintf("task %q is private, so its id is not enough", named))
	case a.mayAccess(named):
		return named, nil
	case len(a.Within) == 1 && a.Own != "":
		return "", fmt.Errorf("only task %q can be recalled here: leave the task out", a.Own)
	}
	return "", fmt.Errorf("task %q is none of this run's, so it can't be recalled here: leave the task out", named)
}

func (a Agent) mayAccess(taskID string) bool {
	return len(a.Within) == 0 || slices.Contains(a.Within, taskID)
}

// hasProjectMemory goes by the caller's task, or else by its folder.
func (a Agent) hasProjectMemory() bool {
	if s, err := a.Tasks.Snapshot(cmp.Or(append([]string{a.Own}, a.Within...)...)); err == nil {
		return a.Tasks.SettingsOf(s).Settings.ProjectMemory
	}
	return a.Tasks.Settings(a.Folder).ProjectMemory
}
