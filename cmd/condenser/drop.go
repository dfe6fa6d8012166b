package main

import (
	"context"

	"github.com/spf13/cobra"

	"condenser/session/withdraw"
)

// withdrawing makes the RunE of a command that takes a task and a handle.
func withdrawing(change func(e withdraw.Editor, ctx context.Context, taskID, handle string) (withdraw.Result, error)) func(*cobra.Command, []string) error {
	return withHandle(func(c taskCall, taskID, handle string) error {
		switch hasLine := c.Flags().Changed("line"); {
		case handle == "" && !hasLine:
			return c.misuse("the handle is missing; 'condenser show' lists a task's")
		case hasLine && c.flag("line") == "":
			return c.misuse("--line is empty: give words from the line")
		}
		done, err := change(c.tasks.Withdrawals, c.Context(), taskID, handle)
		if err != nil {
			return err
		}
		return c.printResult(done, done.Message)
	})
}

func newDropCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "drop [TASK/]HANDLE [--line WORDS] | [TASK] --line WORDS",
		Short: "Take a message, or one wrong line, out of the context and out of recall",
		Long: `Take a message, or one wrong line, out of the context and out of the agent's recall.
With --line and no handle, the line is one of the condensed message. The original stays, and 'condenser undrop' takes a drop back.`,
		Example: "  condenser drop fix-login/m12\n  condenser drop fix-login/m12 --line \"port is 8080\"\n  condenser drop fix-login --line \"tests pass\"",
		Args:    arguments(0, 2),
	}
	line := command.Flags().String("line", "", "drop only the line or sentence that holds these `WORDS`")
	command.RunE = withdrawing(func(e withdraw.Editor, ctx context.Context, taskID, handle string) (withdraw.Result, error) {
		return e.Drop(ctx, withdraw.DropParams{TaskID: taskID, Handle: handle, Line: *line})
	})
	return withJSON(command)
}

func newUndropCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:     "undrop [TASK/]HANDLE",
		Short:   "Take back a drop, or all the drops from a message",
		Example: "  condenser undrop fix-login/d1\n  condenser undrop fix-login/m12",
		Args:    arguments(1, 2),
		RunE:    withdrawing(withdraw.Editor.Undrop),
	})
}

func newEraseCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "erase [TASK/]HANDLE",
		Short: "Erase a message from the archive for good, such as one with a secret",
		Long: `Erase a message from the archive for good, with its copies in any task and what Condenser wrote from it.
It can't be taken back. The agent's own log, and what the provider was sent, are not touched.`,
		Example: "  condenser erase fix-login/m12",
		Args:    arguments(1, 2),
		RunE:    withdrawing(withdraw.Editor.Erase),
	})
}
