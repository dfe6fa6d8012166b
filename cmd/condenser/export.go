package main

import (
	"github.com/spf13/cobra"

	"condenser/session"
)

func init() { register(newExportCommand) }

func newExportCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "export [TASK]",
		Short:   "Print a task's whole history as JSON or Markdown",
		Long:    "Print all of a task: the system prompt, the messages of every branch, pins, checkpoints and condensations.\nSecrets in the originals are printed too. Importing the JSON gives the same task back.",
		Example: "  condenser export fix-login > fix-login.json\n  condenser export fix-login --format markdown > fix-login.md",
		Args:    arguments(0, 1),
	}
	format := command.Flags().String("format", "json", "json or markdown")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		args, err := withLastTask(command, manager, args)
		if err != nil {
			return err
		}
		task, err := manager.View(command.Context(), args[0])
		if err != nil {
			return err
		}
		text, err := task.Export(command.Context(), *format)
		if err != nil {
			return err
		}
		return printText(command, text)
	})
	return command
}
