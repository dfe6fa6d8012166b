package main

import (
	"errors"

	"github.com/spf13/cobra"

	"condenser/session"
	"condenser/session/withdraw"
)

func init() {
	register(newDropCommand)
	register(newUndropCommand)
	register(newEraseCommand)
}

type withdrawFunc func(command *cobra.Command, manager *session.Manager, taskID, handle string) (withdraw.Result, error)

// withdrawing completes a command that takes a task and a handle.
func withdrawing(app *app, command *cobra.Command, withdraw withdrawFunc) *cobra.Command {
	asJSON := jsonFlag(command)
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		args, err := withLastTask(command, manager, args)
		if err != nil {
			return err
		}
		taskID, handle := taskAndHandle(args)
		// A task's id may itself hold a slash.
		if len(args) == 1 && isTask(manager, args[0]) {
			taskID, handle = args[0], ""
		}
		if handle == "" && !command.Flags().Changed("line") {
			return usageError(command, errors.New("the handle is missing; 'condenser show' lists a task's"))
		}
		done, err := withdraw(command, manager, taskID, handle)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, done)
		}
		return printText(command, done.Message)
	})
	return command
}

func newDropCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "drop [TASK/]HANDLE [--line WORDS] | [TASK] --line WORDS",
		Short: "Take a message, or one wrong line, out of the context and out of recall",
		Long: `Take a message, or one wrong line, out of the context and out of the agent's recall.
With --line and no handle, the line is one of the condensed message. The original stays, and 'condenser undrop' takes a drop back.`,
		Example: "  condenser drop fix-login/m12\n  condenser drop fix-login/m12 --line \"port is 8080\"\n  condenser drop fix-login --line \"tests pass\"",
		Args:    arguments(0, 2),
	}
	line := command.Flags().String("line", "", "drop only the line or sentence that holds these `WORDS`")
	return withdrawing(app, command, func(command *cobra.Command, manager *session.Manager, taskID, handle string) (withdraw.Result, error) {
		if command.Flags().Changed("line") && *line == "" {
			return withdraw.Result{}, usageError(command, errors.New("--line is empty: give words from the line"))
		}
		return manager.Withdrawals.Drop(command.Context(), withdraw.DropParams{TaskID: taskID, Handle: handle, Line: *line})
	})
}

func newUndropCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "undrop [TASK/]HANDLE",
		Short:   "Take back a drop, or all the drops from a message",
		Example: "  condenser undrop fix-login/d1\n  condenser undrop fix-login/m12",
		Args:    arguments(1, 2),
	}
	return withdrawing(app, command, func(command *cobra.Command, manager *session.Manager, taskID, handle string) (withdraw.Result, error) {
		return manager.Withdrawals.Undrop(command.Context(), taskID, handle)
	})
}

func newEraseCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "erase [TASK/]HANDLE",
		Short: "Erase a message from the archive for good, such as one with a secret",
		Long: `Erase a message from the archive for good, with its copies in any task and what Condenser wrote from it.
It can't be taken back. The agent's own log, and what the provider was sent, are not touched.`,
		Example: "  condenser erase fix-login/m12",
		Args:    arguments(1, 2),
	}
	return withdrawing(app, command, func(command *cobra.Command, manager *session.Manager, taskID, handle string) (withdraw.Result, error) {
		return manager.Withdrawals.Erase(command.Context(), taskID, handle)
	})
}
