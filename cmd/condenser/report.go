package main

import (
	"errors"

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
  condenser report --html bill.html
  condenser report --json session.jsonl`,
	}
	asJSON := jsonFlag(command)
	pageFile := command.Flags().String("html", "", "also write a page with charts to this `FILE`, or with - only that, to stdout")
	command.Flags().Bool("progress", false, "print the progress on stderr, a line a step, where that is no terminal")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if *pageFile == "-" && *asJSON {
			return usageError(command, errors.New("--json and --html - both need stdout: give --html a file"))
		}
		if command.Flags().Changed("html") {
			if err := checkPageFile(*pageFile, paths); err != nil {
				return err
			}
		}
		made, err := makeReport(command, app, paths)
		if err != nil {
			return err
		}
		if *pageFile != "" {
			if err := writePage(command, *pageFile, made); err != nil || *pageFile == "-" {
				return err
			}
		}
		if *asJSON {
			return printJSON(command, made)
		}
		return printReport(command, made)
	}
	return command
}
