package main

import (
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"condenser/rpc/tools"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/recall"
	"condenser/session/report"
)

func init() { register(newShowCommand) }

func newShowCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "show [TASK][/HANDLE]",
		Short: "Print an original message, or list a task's messages",
		Long: `Print what a handle names: a message (m12), a range (m3-m9), a pinned note (p1) or a condensed message (c2),
on whichever branch it lies. Without a handle, list the task's messages, condensations and drops.
A message is marked if it is folded into a condensation, cut, pinned, dropped or erased.`,
		Example: "  condenser show fix-login\n  condenser show fix-login/m12\n  condenser show fix-login c1\n  condenser show fix-login/m7 --save screenshot.png",
		Args:    arguments(0, 2),
	}
	asJSON, caller := jsonFlag(command), callerFlags(command)
	query := command.Flags().String("match", "", "start at the passage that best matches these `WORDS`")
	offset := command.Flags().Int("offset", 0, "start at this character")
	limit := command.Flags().Int("limit", 0, "print at most this many characters (default: all)")
	command.Flags().StringVar(&caller.saveTo, "save", "", "save the message's pictures to this `PATH`, a new file or a folder")
	command.MarkFlagsMutuallyExclusive("save", "json")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		var err error
		if len(args) == 0 || !caller.isAgent() {
			args, err = withLastTask(command, manager, args)
		}
		if err != nil {
			return err
		}
		taskID, handle := taskAndHandle(args)
		if caller.isAgent() {
			if len(args) == 1 {
				taskID, handle = "", args[0]
			}
			arguments := tools.Arguments{TaskID: taskID, Handle: handle, Query: *query, Offset: *offset, Limit: *limit}
			return caller.print(command, manager, *asJSON, tools.Agent.Read, arguments)
		}
		if len(args) == 1 {
			// A task's id may itself hold a slash.
			task, err := manager.View(command.Context(), args[0])
			var outline report.Outline
			if err == nil {
				outline, err = task.Outline(command.Context(), "")
			}
			switch {
			case err == nil && caller.saveTo != "":
				return usageError(command, errors.New("--save needs a message's handle"))
			case err == nil && *asJSON:
				return printJSON(command, outline)
			case err == nil:
				return outlineTable(outline).print(command)
			case handle == "" || !errors.Is(err, archive.ErrNotFound):
				return err
			}
		}
		if *limit <= 0 {
			*limit = math.MaxInt
		}
		page, err := manager.Recall.Read(command.Context(), recall.ReadParams{
			TaskID: taskID, Handle: handle, Query: *query, Offset: *offset, Limit: *limit, Abandoned: true, Dropped: true,
		})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, page)
		}
		if page.Abandoned {
			notice(command, "%s is on an abandoned branch, which the agent doesn't see.", page.Handle)
		}
		if marks := page.Words(); marks != nil {
			notice(command, "%s (%s)", page.Handle, strings.Join(marks, ", "))
		}
		for _, line := range page.DroppedLines {
			notice(command, "Dropped: %s", line)
		}
		if page.NextOffset > 0 {
			defer notice(command, "There is more, of %d characters in all: go on with --offset %d.", page.Total, page.NextOffset)
		}
		return errors.Join(printText(command, page.Text), savePictures(command, page, caller.saveTo))
	})
	return command
}

// taskAndHandle reads "TASK HANDLE", "TASK/HANDLE" or a task alone.
func taskAndHandle(args []string) (taskID, handle string) {
	if len(args) == 2 {
		return args[0], args[1]
	}
	if taskID, handle = recall.SplitHandle("", args[0]); taskID == "" {
		return args[0], ""
	}
	return taskID, handle
}

func outlineTable(outline report.Outline) table {
	rows := table{{"HANDLE", "AUTHOR", "TOKENS", "TEXT"}}
	add := func(entry report.OutlineEntry) {
		marks := entry.Words()
		if entry.Pinned {
			marks = append(marks, "pinned")
		}
		if marks != nil {
			entry.Handle += " (" + strings.Join(marks, ", ") + ")"
		}
		rows.add(entry.Handle, entry.Author, entry.Tokens, clip(entry.Preview, 70))
	}
	for _, entry := range outline.Earlier {
		add(entry)
	}
	if len(outline.Earlier) > 0 {
		rows.add("", "", "", "The agent's own compaction replaced the messages above.")
	}
	for at, entry := range outline.Entries {
		add(entry)
		for _, made := range outline.Condensations {
			if made.Length == at+1 && !made.Undone {
				rows.add(made.Handle, "", "", made.Sentence())
			}
		}
	}
	for _, drop := range outline.Drops {
		rows.add(drop.Handle, "", "", "Dropped "+clip(drop.Subject(), 100))
	}
	return rows
}
