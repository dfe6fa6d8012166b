package main

import (
	"github.com/spf13/cobra"

	"condenser/session/spending"
)

func printReport(command *cobra.Command, made *spending.Report) error {
	return printText(command, plural(made.Logs, "log"))
}
