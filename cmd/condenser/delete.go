package main

import (
	"errors"

	"github.com/spf13/cobra"

	"condenser/session"
)

func init() { register(newDeleteCommand) }

func newDeleteCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "delete TASK...",
		Short: "Delete tasks and all their messages",
		Long:  "Delete tasks and all their messages, for good. A log that a task was imported from is not touched.",
		Args:  arguments(1, anyNumber),
		RunE: app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) (failures error) {
			for _, taskID := range args {
				err := manager.Delete(taskID)
				if err == nil {
					err = printText(command, "Deleted "+taskID+".")
				}
				failures = errors.Join(failures, err)
			}
			return failures
		}),
	}
}
