package main

import (
	"github.com/spf13/cobra"

	"condenser/session"
)

func init() { register(newExportCommand) }

func newExportCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "export TASK",
		Short:   "Print a task's whole history as JSON or Markdown",
		Long:    "Print a task's original messages and its condensations. Secrets in the originals are printed too.\nThe JSON can be imported again, which brings back the messages.",
		Example: "  condenser export fix-login > fix-login.json\n  condenser export fix-login --format markdown > fix-login.md",
		Args:    arguments(1, 1),
	}
	format := command.Flags().String("format", "json", "json or markdown")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		text, err := manager.Export(command.Context(), args[0], *format)
		if err != nil {
			return err
		}
		return printText(command, text)
	})
	return command
}
