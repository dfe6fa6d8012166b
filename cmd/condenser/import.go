package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"condenser/internal/agent/logs"
	"condenser/session"
	"condenser/session/report"
)

func init() { register(newImportCommand) }

func newImportCommand(app *app) *cobra.Command {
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
	}
	asJSON := jsonFlag(command)
	taskID := command.Flags().String("task", "", "the task's `ID` (default: made from how the log begins)")
	isProject := command.Flags().Bool("project", false, "import all of this project's logs")
	command.MarkFlagsMutuallyExclusive("project", "task")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, paths []string) (failures error) {
		if *isProject {
			return importProject(command, manager, paths, *asJSON)
		}
		if *taskID != "" && len(paths) != 1 {
			return usageError(command, errors.New("--task names one task, so give one file"))
		}
		if len(paths) == 0 {
			return printFoundLogs(command, *asJSON)
		}
		for _, path := range paths {
			if failures = errors.Join(failures, importLog(command, manager, *taskID, path, *asJSON)); errors.Is(failures, errInterrupted) {
				break
			}
		}
		return failures
	})
	return command
}

func importLog(command *cobra.Command, manager *session.Manager, taskID, path string, asJSON bool) error {
	log, err := readLog(command, path)
	if err != nil {
		return err
	}
	status, err := manager.Importer.Import(command.Context(), taskID, log)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, warning := range status.Warnings {
		notice(command, "%s", warning)
	}
	if asJSON {
		return printJSON(command, status)
	}
	if !status.Unchanged {
		notice(command, "Imported %s (%s): %s, %s tokens.", path, log.Agent, plural(status.Length, "message"), report.Short(status.Tokens))
	}
	return printText(command, status.TaskID)
}

func printFoundLogs(command *cobra.Command, asJSON bool) error {
	found := logs.Find()
	if asJSON {
		return printJSON(command, map[string]any{"logs": found})
	}
	if len(found) == 0 {
		notice(command, "No logs are in the agents' usual folders. Name a file: condenser import FILE")
		return nil
	}
	rows := table{{"CHANGED", "AGENT", "SIZE", "TITLE", "FILE"}}
	for _, log := range found {
		rows.add(localTime(log.ModifiedAt), log.Agent, diskSize(log.Bytes), clip(log.Title, 40), log.Path)
	}
	defer notice(command, "Next: condenser import FILE, condenser import --project, or condenser replay FILE")
	return rows.print(command)
}
