package main

import "github.com/spf13/cobra"

func newExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export [TASK]",
		Short:   "Print a task's whole history as JSON or Markdown",
		Long:    "Print all of a task: the system prompt, the messages of every branch, pins, checkpoints and condensations.\nSecrets in the originals are printed too. Importing the JSON gives the same task back.",
		Example: "  condenser export fix-login > fix-login.json\n  condenser export fix-login --format markdown > fix-login.md",
		Args:    arguments(0, 1),
	}
	format := command.Flags().String("format", "json", "json or markdown")
	command.RunE = withTasks(func(c taskCall) error {
		task, err := c.view()
		if err != nil {
			return err
		}
		text, err := task.Export(c.Context(), *format)
		if err != nil {
			return err
		}
		return c.print(text)
	})
	return command
}
