package main

import "github.com/spf13/cobra"

// addCommands adds each under its heading in the help, in the order in which a new user meets them.
func addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Start here:", newReportCommand(), newEnableCommand(), newRunCommand(), newDoctorCommand(), newSettingsCommand(), newDisableCommand())
	group("See how a task is doing:", newTasksCommand(), newStatusCommand(), newStatsCommand(), newStatuslineCommand())
	group("Find what was said:", newSearchCommand(), newShowCommand(), newExportCommand(), newHandoffCommand())
	group("Steer the condensing:", newNowCommand(), newUndoCommand(), newPauseCommand(), newResumeCommand())
	group("Choose what the agent remembers:", newPinCommand(), newUnpinCommand(), newDropCommand(), newUndropCommand(), newProjectCommand(), newBranchesCommand(), newRewindCommand())
	group("Work on logs and files:", newImportCommand(), newReplayCommand(), newCondenseCommand(), newCountCommand())
	group("Remove stored data:", newEraseCommand(), newDeleteCommand(), newPruneCommand())
	group("Serve other programs:", newGatewayCommand(), newServeCommand(), newMCPCommand())
	root.AddCommand(newHookCommand())
}
