package main

import (
	"github.com/spf13/cobra"

	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

func init() { register(newTasksCommand) }

func newTasksCommand(app *app) *cobra.Command {
	command := &cobra.Command{Use: "tasks", Short: "List the stored tasks and their disk use, newest first", Args: arguments(0, 0)}
	asJSON := jsonFlag(command)
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, _ []string) error {
		listing, err := manager.List()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, listing)
		}
		for _, problem := range listing.Problems {
			notice(command, "warning: %s", problem)
		}
		if len(listing.Tasks) == 0 {
			notice(command, "There are no tasks in %s yet. 'condenser import' lists the logs that could become one.", manager.DataDir())
			return nil
		}
		defer notice(command, "%s in %s", describeTasks(listing.Tasks), manager.DataDir())
		return printTasks(command, listing.Tasks)
	})
	return command
}

func printTasks(command *cobra.Command, tasks []archive.Listed) error {
	rows := table{{"TASK", "UPDATED", "MESSAGES", "CONTEXT", "DISK", "TITLE"}}
	for _, task := range tasks {
		rows.add(task.TaskID, localTime(task.UpdatedAt), task.Length,
			report.Short(task.Tokens)+"/"+report.Short(task.Window), diskSize(task.Bytes), clip(task.Title, 40))
	}
	return rows.print(command)
}

func describeTasks(tasks []archive.Listed) string {
	var bytes int64
	for _, task := range tasks {
		bytes += task.Bytes
	}
	return plural(len(tasks), "task") + " (" + diskSize(bytes) + ")"
}
