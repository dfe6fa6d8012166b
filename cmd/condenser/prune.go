package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"condenser/session"
)

func init() { register(newPruneCommand) }

const (
	day     = 24 * time.Hour
	maxDays = 100 * 365
)

func newPruneCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "prune --older-than DAYS",
		Short:   "Delete the tasks that have not changed for some days",
		Example: "  condenser prune --older-than 30 --dry-run",
		Args:    arguments(0, 0),
	}
	olderThan := command.Flags().String("older-than", "", "delete tasks unchanged for this many `DAYS`")
	dryRun := command.Flags().Bool("dry-run", false, "only list them")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, _ []string) error {
		days, err := strconv.ParseFloat(strings.TrimSuffix(*olderThan, "d"), 64)
		if err != nil || !(days > 0) {
			return usageError(command, errors.New("--older-than needs a number of days above zero, such as 30"))
		}
		tasks, err := manager.Expiry.Prune(time.Duration(min(days, maxDays)*float64(day)), *dryRun, nil)
		switch {
		case err != nil:
			return err
		case len(tasks) == 0:
			notice(command, "No task is that old.")
			return nil
		case *dryRun:
			defer notice(command, "Would delete %s.", describeTasks(tasks))
		default:
			defer notice(command, "Deleted %s.", describeTasks(tasks))
		}
		return printTasks(command, tasks)
	})
	return command
}
