package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"condenser/experiments"
	"condenser/gateway/doctor"
	"condenser/session"
)

func newDoctorCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and report what has gone wrong",
		Long: `Check the data folder, the settings, the summarizer, the agents on PATH and their plugins, and report what went wrong in the last 7 days.
A summarizer that you have configured gets one tiny call. The status is 1 if something keeps Condenser from working.`,
		Args: arguments(0, 0),
		RunE: runE(examine),
	})
}

func examine(c call) error {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	tasks := session.New(session.Options{DataDir: dir, Sources: experiments.NewSources(dir, c.origin())})
	defer tasks.Close()

	findings := doctor.Examine(c.Context(), doctor.Options{Tasks: tasks, Mistakes: tasks.Sources().Own().Mistakes, CallSummarizer: true})
	var rows table
	for _, finding := range findings {
		rows.add(finding.Level, finding.Topic, finding.Message)
		if finding.Remedy != "" {
			rows.add("", "", "→ "+finding.Remedy)
		}
		if finding.Level == doctor.Error {
			err = errors.New("mend the errors above, and run 'condenser doctor' again")
		}
	}
	return cmp.Or(err, c.printResult(map[string]any{"findings": findings}, rows.String()))
}
