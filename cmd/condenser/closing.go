package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"condenser/gateway/runs"
	"condenser/internal/agent/launch"
	"condenser/session/report"
)

// closingReport is the few lines that follow an agent's exit.
type closingReport struct {
	host  *runs.Host
	flags *pflag.FlagSet
	// withTroubles is set when they were not told as they came.
	withTroubles bool
}

func (r closingReport) String() string {
	record := r.host.Record()
	lines := r.outcome(record)
	if r.host.Handover.IsWaiting() {
		lines = append(lines, fmt.Sprintf("Task %s was not carried on, as no turn of the agent's was answered.", r.host.Handover.Task.TaskID))
	}
	if r.withTroubles {
		for _, trouble := range record.Troubles {
			lines = append(lines, oneLine(trouble))
		}
	}
	return "Condenser: " + strings.Join(lines, "\n  ")
}

func (r closingReport) outcome(record runs.Record) []string {
	if len(record.Tasks) == 0 {
		return []string{fmt.Sprintf("no conversation of %s came through. If it had one, it took another way to its model: see 'condenser doctor'.", r.host.Agent.Name)}
	}
	status, err := r.host.Status(cmp.Or(record.Main, record.Tasks[0]))
	if err != nil {
		return []string{err.Error()}
	}
	// A sub-agent's task may have been deleted meanwhile.
	stats, _ := r.host.StatsOf(record.Tasks)
	if record.Observing {
		return r.observed(status, stats)
	}

	task := "task " + status.TaskID
	if others := len(record.Tasks) - 1; others > 0 {
		task += " (and " + plural(others, "other") + ")"
	}
	lines := []string{fmt.Sprintf("%s, at %s of %s tokens.", task, report.Short(status.Tokens), report.Short(status.Window))}
	switch {
	case stats.Condensations > 0:
		lines = append(lines, describeCondensations(stats))
	case stats.Undone > 0:
		lines = append(lines, fmt.Sprintf("0 condensations, and %d undone.", stats.Undone))
	case stats.Cost.Count > 0:
		lines = append(lines, "0 condensations: "+describeFirst(status)+". A summary was written ahead of it.")
	default:
		lines = append(lines, "0 condensations: "+describeFirst(status)+".")
	}
	lines = append(lines, "Net: "+stats.Net.Text)
	lines = append(lines, describeEconomy(stats)...)
	return append(lines, "Resume with: "+r.command(r.host.Agent.Resume),
		"Resume a long task through Condenser, or carry it on afresh with --from or 'condenser handoff': alone, the agent would send its whole history.")
}

func (r closingReport) observed(status report.Status, stats report.Stats) []string {
	lines := []string{"observed only. No request was changed, and nothing was spent or stored."}
	if stats.Condensations == 0 {
		lines = append(lines, fmt.Sprintf("It would have made 0 condensations, and saved nothing: the context reached %s tokens, and it condenses at %s.",
			report.Short(status.Tokens), status.WhenDue()))
	} else {
		lines = append(lines, "It would have made "+describeCondensations(stats),
			"Net, had it condensed: "+stats.Net.Text+" That is with the builtin's summaries, which are free. A model's would cost more.")
	}
	return append(append(lines, describeEconomy(stats)...), "To condense: "+r.command(r.host.Agent.Resume))
}

func describeFirst(status report.Status) string {
	if status.Paused {
		return "the task is paused"
	}
	if !status.AutoCondenseContext {
		return "auto-condensing is off, by " + status.Flag().From
	}
	return "the first comes at " + status.WhenDue()
}

func describeCondensations(stats report.Stats) string {
	var reasons []string
	for _, cause := range slices.Sorted(maps.Keys(stats.ByCause)) {
		reasons = append(reasons, fmt.Sprint(stats.ByCause[cause], " because ", report.Why(cause)))
	}
	return fmt.Sprintf("%s: %s → %s tokens in all (%s).",
		plural(stats.Condensations, "condensation"), report.Short(stats.TokensBefore), report.Short(stats.TokensAfter), strings.Join(reasons, "; "))
}

func describeEconomy(stats report.Stats) []string {
	if stats.WouldHaveCondensed == 0 {
		return nil
	}
	return []string{"With --economy, " + describeWouldHave(stats.WouldHaveCondensed, stats.WouldHaveSavedDollars) + "."}
}

// command is this run's again, with other arguments for the agent.
func (r closingReport) command(agentArgs string) string {
	words := []string{"condenser", "run"}
	r.flags.Visit(func(flag *pflag.Flag) {
		// A URL's query may hold a key.
		value, _, _ := strings.Cut(flag.Value.String(), "?")
		switch {
		case slices.Contains([]string{"observe", "from", "help"}, flag.Name):
		case value == "true":
			words = append(words, "--"+flag.Name)
		default:
			words = append(words, "--"+flag.Name+"="+value)
		}
	})
	return strings.TrimSpace(launch.ShellLine(append(words, "--", r.flags.Arg(0))...) + " " + agentArgs)
}
