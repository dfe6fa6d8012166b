package main

import (
	"slices"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/session/report"
)

func newSettingsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "settings [TASK]",
		Short: "Show the settings in force, and where each comes from",
		Long:  "Show a task's settings, and where each comes from. Without TASK, show those of a task that is begun in this folder.",
		Args:  arguments(0, 1),
	}
	forget := command.Flags().Bool("forget-editors", false, "first drop the settings that editors have shared, as after uninstalling the extension")
	command.RunE = withTasks(func(c taskCall) error {
		if *forget {
			if err := c.tasks.Sources().ForgetEditors(); err != nil {
				return err
			}
		}
		resolved := c.tasks.Sources().Own(workingFolder(), currentProject())
		if len(c.args) > 0 {
			task, err := c.tasks.Snapshot(c.args[0])
			if err != nil {
				return err
			}
			resolved = c.tasks.SettingsOf(task)
		}
		values := resolved.Values()
		rows := table{{"SETTING", "FROM", "VALUE"}}
		for _, value := range values {
			rows.add(value.Name, value.From, report.Setting(value.Value))
		}
		if err := c.printResult(map[string]any{"values": values, "file": resolved.File}, rows.String()); err != nil || c.isOn("json") {
			return err
		}
		if len(c.args) == 0 {
			c.notice("Under 'condenser run' and in the plugins, autoCondenseContext and autoRecall are on by default.")
		}
		c.notice("The settings file is %s.", resolved.File)
		if slices.ContainsFunc(values, isFromEditor) {
			c.notice("An editor's settings lie over it, as that editor last had them while it ran. Change them there, or drop them with --forget-editors.")
		}
		return nil
	})
	return withJSON(command)
}

func isFromEditor(value experiments.Value) bool {
	return value.Source == experiments.SourceUser || value.Source == experiments.SourceWorkspace
}
