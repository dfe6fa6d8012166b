package report

import (
	"fmt"
	"strings"

	"condenser/session/archive"
)

// This file words a hand-over for the user.

// Named gives a task's id and title.
func Named(task archive.Summary) string {
	if task.Title == "" {
		return task.TaskID
	}
	return task.TaskID + " (" + task.Title + ")"
}

// HandedOver says that a plugin's task has inherited so many messages.
func HandedOver(earlier archive.Summary, messages int) string {
	if messages == 0 {
		return "This conversation already has all of " + Named(earlier) + "."
	}
	return fmt.Sprintf("Carrying on %s. The model gets its record with your next message, and can recall its %d messages.", Named(earlier), messages)
}

// EarlierTasks lists the first of the tasks that could be carried on. command is how the user asks for one.
func EarlierTasks(tasks []archive.Summary, command string) string {
	const most = 8
	if len(tasks) == 0 {
		return "This project has no earlier task. `condenser tasks --all` lists those of others."
	}
	lines := []string{fmt.Sprintf("To carry one on, type `%[1]s TASK`, or `%[1]s last` for the first of these:", command)}
	for _, task := range tasks[:min(len(tasks), most)] {
		lines = append(lines, strings.Join([]string{task.TaskID, task.Date().Local().Format("2006-01-02 15:04"), task.Agent, task.Title}, "  "))
	}
	return strings.Join(lines, "\n")
}
