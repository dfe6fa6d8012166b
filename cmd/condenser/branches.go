package main

import (
	"github.com/spf13/cobra"

	"condenser/session"
)

func newBranchesCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:     "branches [TASK]",
		Short:   "List what rewinds and edits left behind",
		Long:    "List the branches that a rewind or an edit left behind, the newest first. The agent sees nothing of them.",
		Example: "  condenser branches fix-login\n  condenser show fix-login/m40-m52\n  condenser rewind fix-login/m52",
		Args:    arguments(0, 1),
		RunE:    withTasks(listBranches),
	})
}

func listBranches(c taskCall) error {
	task, err := c.view()
	if err != nil {
		return err
	}
	branches, err := task.Branches(c.Context())
	switch {
	case err != nil:
		return err
	case c.isOn("json"):
		return c.printJSON(map[string]any{"branches": branches})
	case len(branches) == 0:
		c.notice("The task has no abandoned branch.")
		return nil
	}
	rows := table{{"BRANCH", "AFTER", "MESSAGES", "BEGINS WITH"}}
	for _, branch := range branches {
		rows.add(branch.First+"-"+branch.Handle, branch.After, branch.Messages, clip(branch.Preview, 70))
	}
	newest := branches[0]
	defer c.notice("To read one: condenser show %s/%s-%s. To go back to it: condenser rewind %[1]s/%[3]s", task.ID(), newest.First, newest.Handle)
	return c.print(rows.String())
}

func newRewindCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rewind [TASK/]HANDLE",
		Short: "Make a task's history end in a message of any branch",
		Long: `Make a task's history end in a message of any branch. What came after stays, as an abandoned branch.
An agent that resends its own history, as through the gateway, moves the task back to that at its next turn.`,
		Example: "  condenser rewind fix-login/m52",
		Args:    arguments(1, 2),
		RunE: withHandle(func(c taskCall, taskID, handle string) error {
			status, err := c.tasks.Rewind(session.RewindParams{TaskID: taskID, Handle: handle})
			if err != nil {
				return err
			}
			return c.print("The history of " + taskID + " now ends in " + handle + ", and has " + plural(status.Length, "message") + ".")
		}),
	}
}
