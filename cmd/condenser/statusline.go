package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"condenser/gateway/runs"
	"condenser/session/report"
)

func newStatuslineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "statusline [TASK]",
		Short: "Print a task's meter and last condensation in one line",
		Long: `Print a task's meter and last condensation in one line, for an agent's status line, a prompt or tmux.
Without TASK, it takes the one last run in this folder.`,
		Args: arguments(0, 1),
	}
	command.Flags().String("run", "", "show the task of the run with this `ID` (default: $"+runs.Variable+")")
	command.RunE = withTasks(func(c taskCall) error {
		found, err := c.target()
		switch {
		case errors.Is(err, errNoRunHere):
			return c.print("Condenser: no task here")
		case errors.Is(err, errNoTaskYet):
			return c.print("Condenser: ready")
		case err != nil:
			return err
		}
		status, err := c.status(found)
		if err != nil {
			return err
		}
		return c.print(statusline(status, found.run))
	})
	return command
}

func statusline(status report.Status, run runs.Record) string {
	age, remarks := "", []string{status.Outlook()}
	if c := status.Condensation; c != nil {
		age = ago(time.Since(c.CreatedAt))
	}
	if run.Observing {
		remarks = []string{"observing: as it would be"}
	}
	if len(run.Troubles) > 0 {
		remarks = append(remarks, plural(len(run.Troubles), "notice")+": see condenser doctor")
	}
	return "Condenser " + status.Meter(age, remarks...)
}

func ago(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	}
	return fmt.Sprintf("%d days ago", age/day)
}
