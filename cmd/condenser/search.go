package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"condenser/internal/repository"
	"condenser/rpc/tools"
	"condenser/session"
	"condenser/session/recall"
)

func init() { register(newSearchCommand) }

const searchGCPercent = 300

func newSearchCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "search [TASK] QUERY...",
		Short: "Search the original messages of this project, of one task, or of all",
		Long: `Search original messages, condensed or not, with a question, words, a path or a "quoted phrase".
The best passages come first. Those on a branch that a rewind or an edit left behind are marked.
If the first word is no task's id, it searches the project that you are in. Inside a run it searches as that run's agent does.`,
		Example: `  condenser search why did we choose ValueError
  condenser search fix-login why was the connection refused
  condenser search fix-login src/auth/token.ts --tool Read --limit 3
  condenser search --all invoice numbering --author human`,
		Args: arguments(1, anyNumber),
	}
	asJSON, caller := jsonFlag(command), callerFlags(command)
	var params recall.SearchParams
	flags := command.Flags()
	flags.IntVar(&params.Limit, "limit", 0, "the most hits to show (default 10)")
	flags.BoolVar(&params.AllTasks, "all", false, "search the tasks of all projects")
	flags.StringVar((*string)(&params.Author), "author", "", "only what this `AUTHOR` wrote: human, model, tool or host")
	flags.StringVar(&params.Tool, "tool", "", "only the calls and results of the tool with this `NAME`")
	flags.StringVar(&params.Range, "range", "", "only these `MESSAGES`, such as m10-m80")
	current := flags.Bool("current", false, "leave out abandoned branches")

	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		// Nearly all that a search allocates is in use until it ends.
		debug.SetGCPercent(searchGCPercent)
		switch {
		case params.AllTasks && caller.isAgent():
			return usageError(command, errors.New("an agent searches only its own task, and what its project shares: leave out --all"))
		case params.AllTasks:
		case caller.namesTask(manager, args):
			params.TaskID, args = args[0], args[1:]
		case !caller.asAgent:
			if err := caller.searchHere(command, manager, &params, args); err != nil {
				return err
			}
		}
		params.Query, params.Abandoned = strings.Join(args, " "), !*current
		if caller.isAgent() {
			return caller.print(command, manager, *asJSON, tools.Agent.Search, tools.Arguments{
				TaskID: params.TaskID, Query: params.Query, Author: params.Author, Tool: params.Tool, Range: params.Range, Limit: params.Limit,
			})
		}
		found, err := manager.Recall.Search(command.Context(), params)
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

// searchHere sets the scope of a search that names no task, and tells the user of it: the first word may be a mistyped id.
func (c *caller) searchHere(command *cobra.Command, manager *session.Manager, params *recall.SearchParams, args []string) error {
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	var scope string
	switch project := repository.Root(folder); {
	case c.run != "":
		scope = "This run's task"
	case params.Range == "" && manager.Projects.HasTasks(project):
		params.Project, scope = project, "Project "+project
	default:
		// A range belongs to one task, and an imported task may have no project.
		found, err := findTarget(manager, nil)
		if err != nil {
			return usageError(command, fmt.Errorf("there is no task to search in %s: give one from 'condenser tasks --all' before the query, or add --all", project))
		}
		params.TaskID, scope = found.taskID, "Task "+found.taskID+", the last run in this folder"
	}
	if len(args) > 1 {
		scope += fmt.Sprintf(", as no task is named %q", args[0])
	}
	notice(command, "%s.", scope)
	return nil
}

// namesTask tells a task's id from a query's first word. An agent that has nothing else to search must name its task.
func (c *caller) namesTask(manager *session.Manager, args []string) bool {
	folder, _ := os.Getwd() // without it, no workspace's settings apply
	mustName := c.asAgent && c.run == "" && !manager.Settings(folder).ProjectMemory
	return len(args) > 1 && (mustName || tools.IsTicket(args[0]) || isTask(manager, args[0]))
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
		return printText(command, tools.HitsText(found.Hits, func(hit recall.Hit) string {
			return strings.Join(slices.DeleteFunc(whence(hit), func(fact string) bool { return fact == unknownFact }), ", ")
		}))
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
		if slices.ContainsFunc(hit.Copies, func(handle string) bool { return strings.Contains(handle, "/") }) {
			excerpt += " [also in " + strings.Join(hit.Copies, ", ") + "]"
		}
		facts := whence(hit)
		rows.add(hit.TaskID+"/"+hit.Handle, author, facts[0], facts[1], facts[2], facts[3], excerpt)
	}
	return rows.print(command)
}

const unknownFact = "-"

// whence is a hit's date, and its task's agent, project and title.
func whence(hit recall.Hit) []string {
	facts := []string{localTime(hit.Date), hit.Agent, hit.Project[strings.LastIndexAny(hit.Project, `/\`)+1:], clip(hit.Title, 40)}
	for i, fact := range facts {
		facts[i] = cmp.Or(oneLine(fact), unknownFact)
	}
	return facts
}
