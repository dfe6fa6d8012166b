package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"condenser/session/archive"
	"condenser/session/report"
)

func newTasksCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tasks",
		Short: "List this project's tasks and their disk use, newest first",
		Long:  "List the tasks of the project that you are in, newest first. Where that has none, list all.",
		Args:  arguments(0, 0),
	}
	all := withJSON(command).Flags().Bool("all", false, "list the tasks of every project")
	command.RunE = withTasks(func(c taskCall) error {
		listing, err := c.tasks.List()
		if err != nil {
			return err
		}
		slices.SortStableFunc(listing.Tasks, func(a, b archive.Listed) int { return b.Date().Compare(a.Date()) })
		project := currentProject()
		own := slices.DeleteFunc(slices.Clone(listing.Tasks), func(task archive.Listed) bool { return task.Project != project })
		if others := len(listing.Tasks) - len(own); !*all && len(own) > 0 && others > 0 {
			listing.Tasks = own
			defer c.notice("These are of %s. --all adds the other %d.", project, others)
		}
		if c.isOn("json") {
			return c.printJSON(listing)
		}
		for _, problem := range listing.Problems {
			c.notice("warning: %s", problem)
		}
		if len(listing.Tasks) == 0 {
			c.notice("There are no tasks in %s yet. 'condenser import' lists the logs that could become one.", c.tasks.DataDir())
			return nil
		}
		defer c.notice("%s in %s", describeTasks(listing.Tasks), c.tasks.DataDir())
		return c.print(tasksTable(listing.Tasks).String())
	})
	return command
}

func tasksTable(tasks []archive.Listed) table {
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
	return rows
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
