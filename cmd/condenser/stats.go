package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"condenser/session/report"
)

func newStatsCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "stats [TASK]",
		Short: "Show what condensing has cost and saved",
		Long:  "Show what condensing has cost and saved, for one task or for all.\nThe net result is an estimate, against a simulation of the agent's own compaction.\nThe figures are worked out from the tasks' files, and are sent nowhere.",
		Args:  arguments(0, 1),
		RunE:  withTasks(showStats),
	})
}

func showStats(c taskCall) error {
	stats, err := c.tasks.Stats(strings.Join(c.args, ""))
	if err != nil {
		return err
	}
	rows := table{{"Tasks", fmt.Sprintf("%d, %s on disk", stats.Tasks, diskSize(stats.Bytes))}}
	rows = append(rows, statsTable(stats)...)
	rows.add("Net", stats.Net.Text)
	heading := "Why"
	for _, cause := range slices.Sorted(maps.Keys(stats.ByCause)) {
		rows.add(heading, fmt.Sprint(stats.ByCause[cause], " because ", report.Why(cause)))
		heading = ""
	}
	if stats.Undone > 0 {
		rows.add("Undone", plural(stats.Undone, "more condensation"))
	}
	if stats.WouldHaveCondensed > 0 {
		rows.add("With economy", describeWouldHave(stats.WouldHaveCondensed, stats.WouldHaveSavedDollars))
	}
	rows.add("Failures", stats.Failures)
	rows.add("Overflows", fmt.Sprintf("%d, of which %d recovered", stats.Overflows, stats.OverflowsRecovered))
	if stats.Condensations > 0 {
		rows.add("Read again", plural(stats.Rereads, "file")+" after a condensation")
	}
	return c.printResult(stats, rows.String())
}

func statsTable(s report.Stats) table {
	summaries := []any{"Summaries", fmt.Sprintf("%s, cost %s", plural(s.Cost.Count, "model call"), report.Dollars(s.Cost.Dollars))}
	switch {
	case s.Condensations == 0 && s.Cost.Count == 0:
		return table{{"Condensations", 0}}
	case s.Condensations == 0:
		return table{{"Condensations", 0}, summaries}
	}
	return table{
		{"Condensations", fmt.Sprintf("%d (by trigger: %s; by method: %s)", s.Condensations, tally(s.ByTrigger), tally(s.ByMethod))},
		{"Reduction", fmt.Sprintf("%s → %s tokens in all, %s less", report.Short(s.TokensBefore), report.Short(s.TokensAfter), percent(s.TokensBefore-s.TokensAfter, s.TokensBefore))},
		{"Waited", (time.Duration(s.Waited) * time.Millisecond).String() + " in all"},
		summaries,
	}
}

func tally[Kind ~string](counts map[Kind]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
