package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"condenser/rpc/tools"
	"condenser/session/recall"
)

const searchGCPercent = 300

func newSearchCommand() *cobra.Command {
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
	addAgentFlags(command)
	var params recall.SearchParams
	flags := command.Flags()
	flags.IntVar(&params.Limit, "limit", 0, "the most hits to show (default 10)")
	flags.BoolVar(&params.AllTasks, "all", false, "search the tasks of all projects")
	flags.StringVar((*string)(&params.Author), "author", "", "only what this `AUTHOR` wrote: human, model, tool or host")
	flags.StringVar(&params.Tool, "tool", "", "only the calls and results of the tool with this `NAME`")
	flags.StringVar(&params.Range, "range", "", "only these `MESSAGES`, such as m10-m80")
	flags.Bool("current", false, "leave out abandoned branches")
	command.RunE = withTasks(func(c taskCall) error { return search(c, params) })
	return withJSON(command)
}

func search(c taskCall, params recall.SearchParams) error {
	// Nearly all that a search allocates is in use until it ends.
	debug.SetGCPercent(searchGCPercent)
	words := c.args
	switch {
	case params.AllTasks && c.answersAgent():
		return c.misuse("an agent searches only its own task, and what its project shares: leave out --all")
	case params.AllTasks:
	case startsWithTask(c):
		params.TaskID, words = words[0], words[1:]
	case !c.isOn("as-agent"):
		if err := searchHere(c, &params); err != nil {
			return err
		}
	}
	params.Query, params.Abandoned = strings.Join(words, " "), !c.isOn("current")
	if c.answersAgent() {
		return c.runTool(tools.Agent.Search, tools.Arguments{
			TaskID: params.TaskID, Query: params.Query, Author: params.Author, Tool: params.Tool, Range: params.Range, Limit: params.Limit,
		})
	}
	found, err := c.tasks.Recall.Search(c.Context(), params)
	if err != nil {
		return err
	}
	if c.isOn("json") {
		return c.printJSON(found)
	}
	return printHits(c.call, found)
}

// searchHere sets the scope of a search that names no task, and tells the user of it: the first word may be a mistyped id.
func searchHere(c taskCall, params *recall.SearchParams) error {
	var scope string
	switch project := currentProject(); {
	case c.flag("run") != "":
		scope = "This run's task"
	case params.Range == "" && project != "" && c.tasks.Indexer.HasTasks(project):
		params.Project, scope = project, "Project "+project
	default:
		// A range belongs to one task, and an imported task may have no project.
		found, err := c.current()
		if err != nil {
			return c.misuse("there is no task to search in %s: give one from 'condenser tasks --all' before the query, or add --all", cmp.Or(project, "this folder"))
		}
		params.TaskID, scope = found.taskID, "Task "+found.taskID+", the last run in this folder"
	}
	if len(c.args) > 1 {
		scope += fmt.Sprintf(", as no task is named %q", c.args[0])
	}
	c.notice("%s.", scope)
	return nil
}

// startsWithTask tells a task's id from a query's first word. An agent that has nothing else to search must name its task.
func startsWithTask(c taskCall) bool {
	mustName := c.isOn("as-agent") && c.flag("run") == "" && !c.tasks.Settings(workingFolder()).ProjectMemory
	return len(c.args) > 1 && (mustName || recall.IsTicket(c.args[0]) || c.isTask(c.args[0]))
}

// printHits gives a terminal each passage as it was laid out, and a pipe one line for each.
func printHits(c call, found recall.Found) error {
	for _, problem := range found.Problems {
		c.notice("warning: %s", problem)
	}
	if len(found.Hits) == 0 {
		c.notice(tools.NoHits)
		return nil
	}
	if terminalWidth(c.OutOrStdout()) > 0 {
		return c.print(tools.HitsText(found.Hits, func(hit recall.Hit) string {
			return strings.Join(slices.DeleteFunc(factsOf(hit), func(fact string) bool { return fact == unknownFact }), ", ")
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
		facts := factsOf(hit)
		rows.add(hit.TaskID+"/"+hit.Handle, author, facts[0], facts[1], facts[2], facts[3], excerpt)
	}
	return c.print(rows.String())
}

const unknownFact = "-"

// factsOf is a hit's date, and its task's agent, project and title.
func factsOf(hit recall.Hit) []string {
	facts := []string{localTime(hit.Date), hit.Agent, hit.Project[strings.LastIndexAny(hit.Project, `/\`)+1:], clip(hit.Title, 40)}
	for i, fact := range facts {
		facts[i] = cmp.Or(oneLine(fact), unknownFact)
	}
	return facts
}
