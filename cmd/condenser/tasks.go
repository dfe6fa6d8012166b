package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

func init() { register(newTasksCommand) }

func newTasksCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "tasks",
		Short: "List this project's tasks and their disk use, newest first",
		Long:  "List the tasks of the project that you are in, newest first. Where that has none, list all.",
		Args:  arguments(0, 0),
	}
	asJSON, all := jsonFlag(command), command.Flags().Bool("all", false, "list the tasks of every project")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, _ []string) error {
		listing, err := manager.List()
		if err != nil {
			return err
		}
		slices.SortStableFunc(listing.Tasks, func(a, b archive.Listed) int { return b.Date().Compare(a.Date()) })
		project := currentProject()
		own := slices.DeleteFunc(slices.Clone(listing.Tasks), func(task archive.Listed) bool { return task.Project != project })
		if others := len(listing.Tasks) - len(own); !*all && len(own) > 0 && others > 0 {
			listing.Tasks = own
			defer notice(command, "These are of %s. --all adds the other %d.", project, others)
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
	rows := table{{"TASK", "PROJECT", "AGENT", "DATE", "MESSAGES", "CONTEXT", "AUTO", "DISK", "TITLE"}}
	for _, task := range tasks {
		title := clip(task.Title, 40)
		if task.Parent != "" {
			title = "(sub-agent) " + title
		}
		if task.Private {
			title = "(private) " + title
		}
		rows.add(task.TaskID, projectName(task.Project), cmp.Or(task.Agent, "-"), localTime(task.Date()), task.Length,
			report.Short(task.Tokens)+"/"+report.Short(task.Window), describeFlag(task), diskSize(task.Bytes), title)
	}
	return rows.print(command)
}

func describeFlag(task archive.Listed) string {
	if task.Paused && task.AutoCondenseContext {
		return "paused"
	}
	return report.OnOrOff(task.AutoCondenseContext)
}

func describeTasks(tasks []archive.Listed) string {
	var bytes int64
	for _, task := range tasks {
		bytes += task.Bytes
	}
	return plural(len(tasks), "task") + " (" + diskSize(bytes) + ")"
}
