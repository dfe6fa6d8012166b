package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"condenser/rpc/tools"
	"condenser/session"
	"condenser/session/recall"
)

func init() { register(newSearchCommand) }

func newSearchCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "search [TASK] QUERY...",
		Short: "Search a task's original messages, or all tasks'",
		Long: `Search a task's original messages, condensed or not, with a question, words, a path or a "quoted phrase".
The best passages come first. Those on a branch that a rewind or an edit left behind are marked.
If the first word is no task's id, it takes the task last run in this folder.`,
		Example: `  condenser search fix-login why was the connection refused
  condenser search fix-login src/auth/token.ts --tool Read --limit 3
  condenser search --all invoice numbering --author human`,
		Args: arguments(1, anyNumber),
	}
	asJSON, caller := jsonFlag(command), callerFlags(command)
	var params recall.SearchParams
	flags := command.Flags()
	flags.IntVar(&params.Limit, "limit", 0, "the most hits to show (default 10)")
	flags.BoolVar(&params.AllTasks, "all", false, "search all tasks, and name none")
	flags.StringVar((*string)(&params.Author), "author", "", "only what this `AUTHOR` wrote: human, model, tool or host")
	flags.StringVar(&params.Tool, "tool", "", "only the calls and results of the tool with this `NAME`")
	flags.StringVar(&params.Range, "range", "", "only these `MESSAGES`, such as m10-m80")
	current := flags.Bool("current", false, "leave out abandoned branches")

	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		switch {
		case params.AllTasks && caller.isAgent():
			return usageError(command, errors.New("an agent searches only its own task: leave out --all"))
		case !params.AllTasks && caller.namesTask(manager, args):
			params.TaskID, args = args[0], args[1:]
		case !params.AllTasks && !caller.isAgent():
			var err error
			if params.TaskID, err = lastTask(command, manager); err != nil {
				return usageError(command, errors.New("an argument is missing: give a task and a query, or --all and a query"))
			}
		}
		params.Query, params.Abandoned = strings.Join(args, " "), !*current
		if caller.isAgent() {
			return caller.print(command, manager, *asJSON, tools.Agent.Search, tools.Arguments{
				TaskID: params.TaskID, Query: params.Query, Author: params.Author, Tool: params.Tool, Range: params.Range, Limit: params.Limit,
			})
		}
		found, err := manager.Search(command.Context(), params)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, found)
		}
		return printHits(command, found)
	})
	return command
}

// namesTask tells a task's id from a query's first word. An agent outside a run is never given another's task.
func (c *caller) namesTask(manager *session.Manager, args []string) bool {
	if len(args) == 1 {
		return false
	}
	_, noRun := findTarget(manager, nil)
	hasOwnTask := c.run != "" || (!c.asAgent && noRun == nil)
	return !hasOwnTask || tools.IsTicket(args[0]) || isTask(manager, args[0])
}

// printHits gives a terminal each passage as it was laid out, and a pipe one line for each.
func printHits(command *cobra.Command, found recall.Found) error {
	for _, problem := range found.Problems {
		notice(command, "warning: %s", problem)
	}
	if len(found.Hits) == 0 {
		notice(command, tools.NoHits)
		return nil
	}
	if terminalWidth(command.OutOrStdout()) > 0 {
		return printText(command, tools.HitsText(found.Hits))
	}
	var rows table
	for _, hit := range found.Hits {
		author, excerpt := string(hit.Author), strings.Join(strings.Fields(hit.Excerpt), " ")
		if hit.Abandoned {
			author += " (abandoned)"
		}
		if hit.Offset > 0 {
			excerpt += fmt.Sprintf(" [from offset %d]", hit.Offset)
		}
		rows.add(hit.TaskID+"/"+hit.Handle, author, excerpt)
	}
	return rows.print(command)
}
