package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"condenser/gateway/runs"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
)

// This file finds the task that a command means.

var (
	errNoRunHere = errors.New("no task was run in this folder: name one from 'condenser tasks', or start an agent with 'condenser run'")
	errNoTaskYet = errors.New("this run has no task yet: send its agent a message first, or name a task from 'condenser tasks'")
)

// target is the task that a command works on.
type target struct {
	taskID string
	// run is the one that last served the task, if any did.
	run runs.Record
}

// status comes from the run's own process while that lives.
func (c taskCall) status(t target) (report.Status, error) {
	return runs.Status.Run(c.Context(), c.tasks, t.run.Control, t.taskID)
}

// target is the task that the first argument names, or else the current one.
func (c taskCall) target() (target, error) {
	if len(c.args) > 0 {
		return c.named(c.args[0]), nil
	}
	return c.current()
}

func (c taskCall) named(taskID string) target {
	for _, record := range runs.List(c.tasks.DataDir()) {
		if slices.Contains(record.Tasks, taskID) {
			return target{taskID, record}
		}
	}
	return target{taskID: taskID}
}

// current is the main task of the run that the command was typed in, or else the task last run here.
func (c taskCall) current() (target, error) {
	if runID := cmp.Or(c.flag("run"), os.Getenv(runs.Variable)); runID != "" {
		record, err := runs.Load(c.tasks.DataDir(), runID)
		if err == nil && record.Main == "" {
			err = errNoTaskYet // no other may stand in
		}
		return target{record.Main, record}, err
	}
	folder, err := os.Getwd()
	record, wasRun := runs.LastIn(c.tasks.DataDir(), folder)
	if !record.Live() {
		// The newest task comes first: the run's, or one that a plugin followed in this folder or above it.
		listing, _ := c.tasks.List()
		for _, task := range listing.Tasks {
			if task.TaskID == record.Main {
				break
			}
			below, err := filepath.Rel(task.Folder, folder)
			if task.Source == archive.PluginSource && err == nil && filepath.IsLocal(below) && task.Parent == "" {
				return target{taskID: task.TaskID}, nil
			}
		}
	}
	if !wasRun {
		return target{}, cmp.Or(err, errNoRunHere)
	}
	return target{record.Main, record}, nil
}

// announceCurrent returns the current task, and names it on stderr.
func (c taskCall) announceCurrent() (string, error) {
	found, err := c.current()
	if err != nil {
		return "", c.misuse("%w", err)
	}
	which := "the last run in this folder"
	if os.Getenv(runs.Variable) != "" {
		which = "this run's"
	}
	c.notice("Task %s, %s.", found.taskID, which)
	return found.taskID, nil
}

// view reads the task that the only argument names, or else the current one.
func (c taskCall) view() (report.Task, error) {
	if len(c.args) > 0 {
		return c.tasks.View(c.Context(), c.args[0])
	}
	taskID, err := c.announceCurrent()
	if err != nil {
		return report.Task{}, err
	}
	return c.tasks.View(c.Context(), taskID)
}

var bareHandle = regexp.MustCompile(`^([mpcd]|ch)\d+(-m\d+)?$`)

// locate reads "TASK HANDLE", "TASK/HANDLE" or a task alone. A handle alone, or no word at all, means the current task.
func (c taskCall) locate(words ...string) (taskID, handle string, err error) {
	word := strings.Join(words, "")
	switch {
	case len(words) == 2:
		return words[0], words[1], nil
	case len(words) == 1 && c.isTask(word): // its id may hold a slash, or look like a handle
		return word, "", nil
	case len(words) == 0, bareHandle.MatchString(word):
		taskID, err = c.announceCurrent()
		return taskID, word, err
	}
	if taskID, handle = recall.SplitHandle("", word); taskID == "" {
		return word, "", nil
	}
	return taskID, handle, nil
}

// withHandle makes the RunE of a command whose arguments are for locate.
func withHandle(run func(c taskCall, taskID, handle string) error) func(*cobra.Command, []string) error {
	return withTasks(func(c taskCall) error {
		taskID, handle, err := c.locate(c.args...)
		if err != nil {
			return err
		}
		return run(c, taskID, handle)
	})
}

// isTask also holds for one that can't be read, so that the command says why.
func (c taskCall) isTask(word string) bool {
	_, err := c.tasks.Status(word)
	return !errors.Is(err, archive.ErrNotFound)
}
