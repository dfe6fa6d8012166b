package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

func newPruneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "prune --older-than DAYS",
		Short:   "Delete the tasks that have not changed for some days",
		Example: "  condenser prune --older-than 30 --dry-run",
		Args:    arguments(0, 0),
	}
	olderThan := command.Flags().String("older-than", "", "delete tasks unchanged for this many `DAYS`")
	dryRun := command.Flags().Bool("dry-run", false, "only list them")
	command.RunE = withTasks(func(c taskCall) error {
		days, err := strconv.ParseFloat(strings.TrimSuffix(*olderThan, "d"), 64)
		if err != nil || !(days > 0) {
			return c.misuse("--older-than needs a number of days above zero, such as 30")
		}
		tasks, err := c.tasks.Expiry.Prune(days, *dryRun, nil)
		switch {
		case err != nil:
			return err
		case len(tasks) == 0:
			c.notice("No task is that old.")
			return nil
		case *dryRun:
			defer c.notice("Would delete %s.", describeTasks(tasks))
		default:
			defer c.notice("Deleted %s.", describeTasks(tasks))
		}
		return c.print(tasksTable(tasks).String())
	})
	return command
}
