package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"condenser/internal/textfile"
	"condenser/internal/tokens"
)

func init() { register(newCountCommand) }

func newCountCommand(*app) *cobra.Command {
	return &cobra.Command{
		Use:     "count FILE|-",
		Short:   "Print the number of tokens in a text file",
		Long:    "Print the number of o200k_base tokens in a text file, in UTF-8 or UTF-16.\nA log is counted as text too; for the size of its context, import it.",
		Example: "  condenser count README.md\n  git diff | condenser count -",
		Args:    arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			tokens.Warm()
			data, err := load(command, args[0])
			if err != nil {
				return err
			}
			return printText(command, strconv.Itoa(tokens.Count(string(textfile.Decode(data)))))
		},
	}
}
