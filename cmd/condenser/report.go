package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"condenser/session/spending"
)

func newReportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report [LOG…]",
		Short: "Show what your agents have cost, and what their compactions dropped",
		Long: `Show what your agents have cost, where the money went, what their compactions dropped,
and an estimate of what Condenser would have changed.

It reads the agents' logs on this machine, or the files and folders that you name.
It needs no key or network, and changes nothing.`,
		Example: `  condenser report
  condenser report --html bill.html
  condenser report --json session.jsonl`,
		RunE: runE(printReport),
	}
	command.Flags().String("html", "", "also write a page with charts to this `FILE`, or with - only that, to stdout")
	command.Flags().Bool("progress", false, "print the progress on stderr, a line a step, where that is no terminal")
	return withJSON(command)
}

func printReport(c call) error {
	pageFile := c.flag("html")
	if pageFile == "-" && c.isOn("json") {
		return c.misuse("--json and --html - both need stdout: give --html a file")
	}
	if c.Flags().Changed("html") {
		if err := checkPageFile(pageFile, c.args); err != nil {
			return err
		}
	}
	made, err := makeReport(c)
	if err != nil {
		return err
	}
	if pageFile != "" {
		if err := writePage(c, pageFile, made); err != nil || pageFile == "-" {
			return err
		}
	}
	return c.printResult(made, reportTable(made, terminalWidth(c.OutOrStdout())))
}

// reportMemory is where the collector starts to work harder, so that a large log's garbage doesn't double the memory in use.
const reportMemory = 350 << 20

// makeReport shows its progress on a terminal or when asked, and names the logs that it can't read.
func makeReport(c call) (*spending.Report, error) {
	debug.SetMemoryLimit(reportMemory)
	dir, _ := c.dataDir() // without one there are no stored tasks
	stderr, shown := c.ErrOrStderr(), ""
	made, err := spending.Make(c.Context(), spending.Options{Paths: c.args, DataDir: dir, Progress: func(done, total int64) {
		line := fmt.Sprintf("Reading %s of logs: %d%%", diskSize(total), 100*done/max(total, 1))
		if done == total {
			line = "Working out the estimates…"
		}
		if line == shown {
			return
		}
		shown = line
		if redraw(stderr, line); c.isOn("progress") && terminalWidth(stderr) == 0 {
			c.notice("%s", line)
		}
	}})
	redraw(stderr, "")
	if c.Context().Err() != nil {
		return nil, errInterrupted
	} else if err != nil {
		return nil, err
	}
	for _, problem := range made.Problems {
		c.notice("warning: %s: %s", problem.Path, problem.Cause)
	}
	return made, nil
}
