package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"condenser/gateway/runs"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

// target is the task that a command works on.
type target struct {
	taskID  string
	manager *session.Manager
	// run is the one that last served the task, if any did.
	run runs.Record
}

// tasks is the run's own process while that lives.
func (t target) tasks() runs.Tasks {
	if t.run.Live() {
		return t.run.Remote()
	}
	return t.manager
}

// findTarget takes the task that is named, or else that of the run which the command was typed in, or else the one last run here.
func findTarget(manager *session.Manager, args []string) (target, error) {
	dataDir := manager.DataDir()
	if len(args) > 0 {
		found := target{taskID: args[0], manager: manager}
		records := runs.List(dataDir)
		if at := slices.IndexFunc(records, func(r runs.Record) bool { return slices.Contains(r.Tasks, args[0]) }); at >= 0 {
			found.run = records[at]
		}
		return found, nil
	}
	if runID := os.Getenv(runs.Variable); runID != "" {
		return runTarget(manager, runID)
	}
	folder, err := os.Getwd()
	record, found := runs.LastIn(dataDir, folder)
	if hosted, ok := lastHostedIn(manager, folder); ok && (!found || (!record.Live() && hosted.UpdatedAt.After(updateOf(manager, record.Main)))) {
		return target{taskID: hosted.TaskID, manager: manager}, nil
	}
	if !found {
		return target{}, cmp.Or(err, errNoRunHere)
	}
	return target{record.Main, manager, record}, nil
}

// lastHostedIn is the task that a plugin followed last in a folder or above it, sub-agents' aside.
func lastHostedIn(manager *session.Manager, folder string) (archive.Listed, bool) {
	listing, _ := manager.List()
	for _, task := range listing.Tasks {
		below, err := filepath.Rel(task.Folder, folder)
		if task.Source == archive.PluginSource && err == nil && filepath.IsLocal(below) && task.Parent == "" {
			return task, true
		}
	}
	return archive.Listed{}, false
}

// updateOf is when a task last changed, or zero if it is gone.
func updateOf(manager *session.Manager, taskID string) time.Time {
	status, _ := manager.Status(taskID)
	return status.UpdatedAt
}

// runTarget is a run's main task. While it has none, no other stands in.
func runTarget(manager *session.Manager, runID string) (target, error) {
	record, err := runs.Load(manager.DataDir(), runID)
	if err == nil && record.Main == "" {
		err = errNoTaskYet
	}
	return target{record.Main, manager, record}, err
}

var (
	errNoRunHere = errors.New("no task was run in this folder: name one from 'condenser tasks', or start an agent with 'condenser run'")
	errNoTaskYet = errors.New("this run has no task yet: send its agent a message first, or name a task from 'condenser tasks'")
)

var bareHandle = regexp.MustCompile(`^([mpcd]|ch)\d+(-m\d+)?$`)

// withLastTask puts the task last run here before arguments that are none, or a handle alone.
func withLastTask(command *cobra.Command, manager *session.Manager, args []string) ([]string, error) {
	if len(args) > 1 || (len(args) == 1 && !bareHandle.MatchString(args[0])) {
		return args, nil
	}
	// A task may be named like a handle.
	if len(args) == 1 && isTask(manager, args[0]) {
		return args, nil
	}
	taskID, err := lastTask(command, manager)
	return append([]string{taskID}, args...), err
}

// isTask also holds for one that can't be read, so that the command says why.
func isTask(manager *session.Manager, word string) bool {
	_, err := manager.Status(word)
	return !errors.Is(err, archive.ErrNotFound)
}

// lastTask is the task last run here, which it names on stderr.
func lastTask(command *cobra.Command, manager *session.Manager) (string, error) {
	found, err := findTarget(manager, nil)
	if err != nil {
		return "", usageError(command, err)
	}
	which := "the last run in this folder"
	if os.Getenv(runs.Variable) != "" {
		which = "this run's"
	}
	notice(command, "Task %s, %s.", found.taskID, which)
	return found.taskID, nil
}

// withTarget makes the RunE of a command that steers a task.
func (a *app) withTarget(run func(*cobra.Command, target) error) func(*cobra.Command, []string) error {
	return a.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		found, err := findTarget(manager, args)
		if err != nil {
			return err
		}
		if found.run.Observing {
			return errors.New("that run only observes, so it can't be steered: start the agent again without --observe")
		}
		if err := run(command, found); err != nil {
			return fmt.Errorf("%s: %w", found.taskID, err)
		}
		return nil
	})
}

// label names a task for the user.
func label(status report.Status) string {
	if status.Title == "" {
		return status.TaskID
	}
	return fmt.Sprintf("%s (%s)", status.TaskID, clip(status.Title, 40))
}
