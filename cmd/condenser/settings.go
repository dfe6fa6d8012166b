package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/session"
	"condenser/session/report"
)

func init() { register(newSettingsCommand) }

func newSettingsCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "settings [TASK]",
		Short: "Show the settings in force, and where each comes from",
		Long:  "Show a task's settings, and where each comes from. Without TASK, show those of a task that is begun in this folder.",
		Args:  arguments(0, 1),
	}
	asJSON := jsonFlag(command)
	forget := command.Flags().Bool("forget-editors", false, "first drop the settings that editors have shared, as after uninstalling the extension")
	command.RunE = app.withTasks(func(command *cobra.Command, manager *session.Manager, args []string) error {
		if *forget {
			if err := manager.Sources().ForgetEditors(); err != nil {
				return err
			}
		}
		folder, _ := os.Getwd() // without it, no workspace's settings apply
		resolved := manager.Sources().Own(folder, currentProject())
		if len(args) > 0 {
			task, err := manager.Snapshot(args[0])
			if err != nil {
				return err
			}
			resolved = manager.SettingsOf(task)
		}
		values := resolved.Values()
		if *asJSON {
			return printJSON(command, map[string]any{"values": values, "file": resolved.File})
		}
		rows := table{{"SETTING", "FROM", "VALUE"}}
		for _, value := range values {
			rows.add(value.Name, value.From, report.Setting(value.Value))
		}
		if err := rows.print(command); err != nil {
			return err
		}
		if len(args) == 0 {
			notice(command, "Under 'condenser run' and in the plugins, autoCondenseContext and autoRecall are on by default.")
		}
		notice(command, "The settings file is %s.", resolved.File)
		if slices.ContainsFunc(values, isFromEditor) {
			notice(command, "An editor's settings lie over it, as that editor last had them while it ran. Change them there, or drop them with --forget-editors.")
		}
		return nil
	})
	return command
}

func isFromEditor(value experiments.Value) bool {
	return value.Source == experiments.SourceUser || value.Source == experiments.SourceWorkspace
}
