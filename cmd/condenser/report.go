package main

import (
	"github.com/spf13/cobra"
)

func init() { register(newReportCommand) }

func newReportCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "report [LOG…]",
		Short: "Show what your agents have cost, and what their compactions dropped",
		Long: `Show what your agents have cost, where the money went, what their compactions dropped,
and an estimate of what Condenser would have changed.

It reads the agents' logs on this machine, or the files and folders that you name.
It needs no key or network, and changes nothing.`,
		Example: `  condenser report
  condenser report --json session.jsonl`,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		made, err := makeReport(command, app, paths)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, made)
		}
		return printReport(command, made)
	}
	return command
}
