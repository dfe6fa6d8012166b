package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"condenser/internal/agent/logs"
	"condenser/session/report"
)

func newImportCommand() *cobra.Command {
	agents := logs.SearchedAgents()
	last := len(agents) - 1
	command := &cobra.Command{
		Use:   "import [FILE|-]... | --project [FOLDER]",
		Short: "Store agents' logs as tasks, or list the logs on this machine",
		Long: `Store each log or request body as a task, and print the task's id. The file is not changed.
Turns that were rewound become an abandoned branch. Importing a log again adds only what is new.
An older or a forked copy never replaces a task, unless --task names it.
Condenser's own JSON export gives the whole task back.

Without a file, list the newest logs of ` + strings.Join(agents[:last], ", ") + " and " + agents[last] + `.
With --project, import all their logs from the repository that you are in, or from FOLDER's.`,
		Example: "  condenser import\n  condenser import --project\n  condenser import session.jsonl --task fix-login",
		RunE:    withTasks(importLogs),
	}
	command.Flags().String("task", "", "the task's `ID` (default: made from how the log begins)")
	command.Flags().Bool("project", false, "import all of this project's logs")
	command.MarkFlagsMutuallyExclusive("project", "task")
	return withJSON(command)
}

func importLogs(c taskCall) (failures error) {
	switch {
	case c.isOn("project"):
		return importProject(c)
	case c.flag("task") != "" && len(c.args) != 1:
		return c.misuse("--task names one task, so give one file")
	case len(c.args) == 0:
		return printFoundLogs(c.call)
	}
	for _, path := range c.args {
		if failures = errors.Join(failures, importLog(c, path)); errors.Is(failures, errInterrupted) {
			break
		}
	}
	return failures
}

func importLog(c taskCall, path string) error {
	log, err := c.readLog(path)
	if err != nil {
		return err
	}
	status, err := c.tasks.Importer.Import(c.Context(), c.flag("task"), log)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, warning := range status.Warnings {
		c.notice("%s", warning)
	}
	if !status.Unchanged && !c.isOn("json") {
		c.notice("Imported %s (%s): %s, %s tokens.", path, log.Agent, plural(status.Length, "message"), report.Short(status.Tokens))
	}
	return c.printResult(status, status.TaskID)
}

func printFoundLogs(c call) error {
	found := logs.Find()
	if c.isOn("json") {
		return c.printJSON(map[string]any{"logs": found})
	}
	if len(found) == 0 {
		c.notice("No logs are in the agents' usual folders. Name a file: condenser import FILE")
		return nil
	}
	rows := table{{"CHANGED", "AGENT", "SIZE", "TITLE", "FILE"}}
	for _, log := range found {
		rows.add(localTime(log.ModifiedAt), log.Agent, diskSize(log.Bytes), clip(log.Title, 40), log.Path)
	}
	defer c.notice("Next: condenser import FILE, condenser import --project, or condenser replay FILE")
	return c.print(rows.String())
}
