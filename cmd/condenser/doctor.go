package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/gateway/doctor"
	"condenser/session"
)

func init() { register(newDoctorCommand) }

func newDoctorCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and report what has gone wrong",
		Long: `Check the data folder, the settings, the summarizer, the agents on PATH and their plugins, and report what went wrong in the last 7 days.
A summarizer that you have configured gets one tiny call. The status is 1 if something keeps Condenser from working.`,
		Args: arguments(0, 0),
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		dir, err := app.dataDir()
		if err != nil {
			return err
		}
		sources := experiments.NewSources(dir, app.origin())
		manager, resolved := session.New(session.Options{DataDir: dir, Sources: sources}), sources.Own()
		defer manager.Close()

		findings := doctor.Examine(command.Context(), doctor.Options{Tasks: manager, Mistakes: resolved.Mistakes, SettingsFile: resolved.File, CallSummarizer: true})
		if *asJSON {
			err = printJSON(command, map[string]any{"findings": findings})
		} else {
			err = findingsTable(findings).print(command)
		}
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Error }) {
			return errors.New("mend the errors above, and run 'condenser doctor' again")
		}
		return err
	}
	return command
}

func findingsTable(findings []doctor.Finding) table {
	var rows table
	for _, finding := range findings {
		rows.add(finding.Level, finding.Topic, finding.Message)
		if finding.Remedy != "" {
			rows.add("", "", "→ "+finding.Remedy)
		}
	}
	return rows
}
