package main

import (
	"slices"

	"github.com/spf13/cobra"
)

// purposes groups the commands in the help, in the order in which a new user meets them.
var purposes = []struct {
	title    string
	commands []string
}{
	{"Start here:", []string{"report", "enable", "run", "doctor", "settings", "disable"}},
	{"See how a task is doing:", []string{"tasks", "status", "stats", "statusline"}},
	{"Find what was said:", []string{"search", "show", "export", "handoff"}},
	{"Steer the condensing:", []string{"now", "undo", "pause", "resume"}},
	{"Choose what the agent remembers:", []string{"pin", "unpin", "drop", "undrop", "project", "branches", "rewind"}},
	{"Work on logs and files:", []string{"import", "replay", "condense", "count"}},
	{"Remove stored data:", []string{"erase", "delete", "prune"}},
	{"Serve other programs:", []string{"gateway", "serve", "mcp"}},
}

// addByPurpose adds the commands to root, each under its heading in the help. Hidden ones need none.
func addByPurpose(root *cobra.Command, commands []*cobra.Command) {
	cobra.EnableCommandSorting = false
	for _, purpose := range purposes {
		root.AddGroup(&cobra.Group{ID: purpose.title, Title: purpose.title})
		for _, name := range purpose.commands {
			if i := slices.IndexFunc(commands, func(command *cobra.Command) bool { return command.Name() == name }); i >= 0 {
				commands[i].GroupID = purpose.title
				root.AddCommand(commands[i])
				commands = slices.Delete(commands, i, i+1)
			}
		}
	}
	root.AddCommand(commands...)
}
