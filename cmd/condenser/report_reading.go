package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"condenser/session/spending"
)

// reportMemory is where the collector starts to work harder, so that a large log's garbage doesn't double the memory in use.
const reportMemory = 350 << 20

// makeReport shows its progress on a terminal or when asked, and names the logs that it can't read.
func makeReport(command *cobra.Command, app *app, paths []string) (*spending.Report, error) {
	debug.SetMemoryLimit(reportMemory)
	dir, _ := app.dataDir() // without one there are no stored tasks
	options := spending.Options{Paths: paths, DataDir: dir}
	stderr, shown := command.ErrOrStderr(), ""
	isTerminal, format := terminalWidth(stderr) > 0, "%s\n"
	if isTerminal {
		format = eraseLine + "%s"
	}
	if isAsked, _ := command.Flags().GetBool("progress"); isTerminal || isAsked {
		options.Progress = func(done, total int64) {
			line := fmt.Sprintf("Reading %s of logs: %d%%", diskSize(total), 100*done/max(total, 1))
			if done == total {
				line = "Working out the estimates…"
			}
			if line != shown {
				shown = line
				fmt.Fprintf(stderr, format, line)
			}
		}
	}
	made, err := spending.Make(command.Context(), options)
	if isTerminal && shown != "" {
		fmt.Fprint(stderr, eraseLine)
	}
	if command.Context().Err() != nil {
		return nil, errInterrupted
	} else if err != nil {
		return nil, err
	}
	for _, problem := range made.Problems {
		notice(command, "warning: %s: %s", problem.Path, problem.Cause)
	}
	return made, nil
}
