package main

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"condenser/session"
)

func init() { register(newShowCommand) }

func newShowCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "show TASK[/HANDLE]",
		Short: "Print an original message, or list a task's messages",
		Long: `Print what a handle names: a message (m12), a range (m3-m9), a pinned note (p1) or a condensed message (c2).
Without a handle, list the task's messages and condensations.`,
		Example: "  condenser show fix-login\n  condenser show fix-login/m12\n  condenser show fix-login c1",
		Args:    arguments(1, 2),
	}
	asJSON := jsonFlag(command)
	offset := command.Flags().Int("offset", 0, "start at this character")
	limit := command.Flags().Int("limit", 0, "print at most this many characters (default: all)")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		taskID, handle := taskAndHandle(args)
		if len(args) == 1 {
			// A task's id may itself hold a slash.
			switch outline, err := manager.Outline(command.Context(), args[0]); {
			case err == nil && *asJSON:
				return printJSON(command, outline)
			case err == nil:
				return outlineTable(outline).print(command)
			case handle == "" || !errors.Is(err, session.ErrNotFound):
				return err
			}
		}
		if *limit <= 0 {
			*limit = math.MaxInt
		}
		page, err := manager.Read(taskID, handle, *offset, *limit)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, page)
		}
		if page.NextOffset > 0 {
			defer notice(command, "There is more, of %d characters in all: go on with --offset %d.", page.Total, page.NextOffset)
		}
		return printText(command, page.Text)
	})
	return command
}

// taskAndHandle reads "TASK HANDLE", "TASK/HANDLE" or a task alone.
func taskAndHandle(args []string) (taskID, handle string) {
	if len(args) == 2 {
		return args[0], args[1]
	}
	if taskID, handle = session.SplitHandle("", args[0]); taskID == "" {
		return args[0], ""
	}
	return taskID, handle
}

func outlineTable(outline session.Outline) table {
	rows := table{{"HANDLE", "AUTHOR", "TOKENS", "TEXT"}}
	for at, entry := range outline.Entries {
		if entry.Pinned {
			entry.Handle += " (pinned)"
		}
		rows.add(entry.Handle, entry.Author, entry.Tokens, clip(entry.Preview, 70))
		for _, made := range outline.Condensations {
			if made.Length == at+1 && !made.Undone {
				rows.add(made.Handle, "", "", made.Sentence())
			}
		}
	}
	return rows
}
