package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func newDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "delete TASK...",
		Short: "Delete tasks and all their messages",
		Long:  "Delete tasks and all their messages, for good. A log that a task was imported from is not touched.",
		Args:  arguments(1, anyNumber),
		RunE: withTasks(func(c taskCall) (failures error) {
			for _, taskID := range c.args {
				err := c.tasks.Delete(taskID)
				if err == nil {
					err = c.print("Deleted " + taskID + ".")
				}
				failures = errors.Join(failures, err)
			}
			return failures
		}),
	}
}
