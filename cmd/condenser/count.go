package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"condenser/internal/textfile"
	"condenser/internal/tokens"
)

func newCountCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "count FILE|-",
		Short:   "Print the number of tokens in a text file",
		Long:    "Print the number of o200k_base tokens in a text file, in UTF-8 or UTF-16.\nA log is counted as text too; for the size of its context, import it.",
		Example: "  condenser count README.md\n  git diff | condenser count -",
		Args:    arguments(1, 1),
		RunE: runE(func(c call) error {
			tokens.Warm()
			data, err := c.load(c.args[0])
			if err != nil {
				return err
			}
			return c.print(strconv.Itoa(tokens.Count(string(textfile.Decode(data)))))
		}),
	}
}
