package main

import (
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"condenser/rpc/tools"
	"condenser/session/recall"
	"condenser/session/report"
)

func newShowCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "show [TASK][/HANDLE]",
		Short: "Print an original message, or list a task's messages",
		Long: `Print what a handle names: a message (m12), a range (m3-m9), a pinned note (p1) or a condensed message (c2),
on whichever branch it lies. Without a handle, list the task's messages, condensations and drops.
A message is marked if it is folded into a condensation, cut, pinned, dropped or erased.`,
		Example: "  condenser show fix-login\n  condenser show fix-login/m12\n  condenser show fix-login c1\n  condenser show fix-login/m7 --save screenshot.png",
		Args:    arguments(0, 2),
	}
	addAgentFlags(command)
	var params recall.ReadParams
	flags := withJSON(command).Flags()
	flags.StringVar(&params.Query, "match", "", "start at the passage that best matches these `WORDS`")
	flags.IntVar(&params.Offset, "offset", 0, "start at this character")
	flags.IntVar(&params.Limit, "limit", 0, "print at most this many characters (default: all)")
	flags.String("save", "", "save the message's pictures to this `PATH`, a new file or a folder")
	command.MarkFlagsMutuallyExclusive("save", "json")
	command.RunE = withTasks(func(c taskCall) (err error) {
		if c.answersAgent() && len(c.args) == 1 {
			params.Handle = c.args[0] // the tool finds its task
		} else if params.TaskID, params.Handle, err = c.locate(c.args...); err != nil {
			return err
		}
		switch {
		case c.answersAgent():
			return c.runTool(tools.Agent.Read, tools.Arguments{TaskID: params.TaskID, Handle: params.Handle, Query: params.Query, Offset: params.Offset, Limit: params.Limit})
		case params.Handle == "":
			return showOutline(c, params.TaskID)
		}
		return showOriginal(c, params)
	})
	return command
}

func showOriginal(c taskCall, params recall.ReadParams) error {
	if params.Limit <= 0 {
		params.Limit = math.MaxInt
	}
	params.Abandoned, params.Dropped = true, true
	page, err := c.tasks.Recall.Read(c.Context(), params)
	if err != nil {
		return err
	}
	if c.isOn("json") {
		return c.printJSON(page)
	}
	if page.Abandoned {
		c.notice("%s is on an abandoned branch, which the agent doesn't see.", page.Handle)
	}
	if marks := page.Words(); marks != nil {
		c.notice("%s (%s)", page.Handle, strings.Join(marks, ", "))
	}
	for _, line := range page.DroppedLines {
		c.notice("Dropped: %s", line)
	}
	if page.NextOffset > 0 {
		defer c.notice("There is more, of %d characters in all: go on with --offset %d.", page.Total, page.NextOffset)
	}
	return errors.Join(c.print(page.Text), c.savePictures(page))
}

func showOutline(c taskCall, taskID string) error {
	task, err := c.tasks.View(c.Context(), taskID)
	if err != nil {
		return err
	}
	if c.flag("save") != "" {
		return c.misuse("--save needs a message's handle")
	}
	outline, err := task.Outline(c.Context(), "")
	if err != nil {
		return err
	}
	return c.printResult(outline, outlineTable(outline).String())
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
