package main

import (
	"strings"

	"github.com/spf13/cobra"

	"condenser/session"
)

func init() { register(newSearchCommand) }

func newSearchCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "search TASK QUERY...",
		Short:   "Search a task's original messages",
		Long:    "Search a task's original messages, condensed or not, for words, a path or an identifier. The best hits come first.",
		Example: "  condenser search fix-login connection refused\n  condenser search fix-login src/auth/token.ts --limit 3",
		Args:    arguments(2, anyNumber),
	}
	asJSON := jsonFlag(command)
	limit := command.Flags().Int("limit", 10, "the most hits to show")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		hits, err := manager.Search(command.Context(), args[0], strings.Join(args[1:], " "), *limit)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, map[string]any{"hits": hits})
		}
		if len(hits) == 0 {
			notice(command, "Nothing matches. Try fewer or other words.")
		}
		var rows table
		for _, hit := range hits {
			rows.add(args[0]+"/"+hit.Handle, hit.Author, hit.Excerpt)
		}
		return rows.print(command)
	})
	return command
}
