package main

import (
	"github.com/spf13/cobra"

	"condenser/session"
)

func init() {
	register(newBranchesCommand)
	register(newRewindCommand)
}

func newBranchesCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "branches [TASK]",
		Short:   "List what rewinds and edits left behind",
		Long:    "List the branches that a rewind or an edit left behind, the newest first. The agent sees nothing of them.",
		Example: "  condenser branches fix-login\n  condenser show fix-login/m40-m52\n  condenser rewind fix-login/m52",
		Args:    arguments(0, 1),
	}
	asJSON := jsonFlag(command)
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		args, err := withLastTask(command, manager, args)
		if err != nil {
			return err
		}
		task, err := manager.View(command.Context(), args[0])
		if err != nil {
			return err
		}
		branches, err := task.Branches(command.Context())
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command, map[string]any{"branches": branches})
		}
		if len(branches) == 0 {
			notice(command, "The task has no abandoned branch.")
			return nil
		}
		rows := table{{"BRANCH", "AFTER", "MESSAGES", "BEGINS WITH"}}
		for _, branch := range branches {
			rows.add(branch.First+"-"+branch.Handle, branch.After, branch.Messages, clip(branch.Preview, 70))
		}
		newest := branches[0]
		defer notice(command, "To read one: condenser show %s/%s-%s. To go back to it: condenser rewind %[1]s/%[3]s", args[0], newest.First, newest.Handle)
		return rows.print(command)
	})
	return command
}

func newRewindCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "rewind [TASK/]HANDLE",
		Short: "Make a task's history end in a message of any branch",
		Long: `Make a task's history end in a message of any branch. What came after stays, as an abandoned branch.
An agent that resends its own history, as through the gateway, moves the task back to that at its next turn.`,
		Example: "  condenser rewind fix-login/m52",
		Args:    arguments(1, 2),
	}
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		args, err := withLastTask(command, manager, args)
		if err != nil {
			return err
		}
		taskID, handle := taskAndHandle(args)
		status, err := manager.Rewind(session.RewindParams{TaskID: taskID, Handle: handle})
		if err != nil {
			return err
		}
		return printText(command, "The history of "+taskID+" now ends in "+handle+", and has "+plural(status.Length, "message")+".")
	})
	return command
}
