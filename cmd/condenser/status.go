package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"condenser/gateway/runs"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
)

func newStatusCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "status [TASK]",
		Short: "Show how full a task's window is, and with what",
		Long:  "Show how full a task's window is, and with what. Without TASK, show the one last run in this folder,\nor else the one that changed last.",
		Args:  arguments(0, 1),
		RunE:  withTasks(showStatus),
	})
}

func showStatus(c taskCall) error {
	found, err := c.target()
	if errors.Is(err, errNoRunHere) {
		found, err = lastChanged(c)
	}
	if err != nil {
		return err
	}
	status, err := c.status(found)
	if err != nil {
		return err
	}
	rows := statusTable(status)
	if found.run.ID != "" {
		rows.add("Run", describeRun(found.run))
	}
	return c.printResult(status, rows.String())
}

func lastChanged(c taskCall) (target, error) {
	listing, err := c.tasks.List()
	if err != nil || len(listing.Tasks) == 0 {
		return target{}, cmp.Or(err, errors.New("there are no tasks yet: import a log, or start an agent with 'condenser run'"))
	}
	return c.named(listing.Tasks[0].TaskID), nil
}

func describeRun(run runs.Record) string {
	state := "ended"
	switch {
	case run.Observing:
		state = "observing only: these figures are as they would be"
	case run.Live():
		state = "running"
	}
	return fmt.Sprintf("%s in %s, started %s, %s", run.Agent, run.Folder, localTime(run.StartedAt), state)
}

var windowSources = map[budget.WindowSource]string{
	budget.WindowUser:      "as given",
	budget.WindowLearned:   "learned from the provider's answers",
	budget.WindowUpstream:  "from the upstream's list of models",
	budget.WindowLog:       "as its agent states",
	budget.WindowCatalogue: "from the model catalogue",
	budget.WindowKin:       "assumed from an earlier model of its family",
	budget.WindowDefault:   "assumed: the model is not in the catalogue",
}

var cacheSources = map[budget.CacheSource]string{
	budget.CacheUser:     "as given",
	budget.CacheMarks:    "as the requests ask",
	budget.CacheUsage:    "by the reported usage",
	budget.CacheProvider: "usual for this provider",
	budget.CacheDefault:  "assumed",
}

func describeWouldHave(condensations int, saved *float64) string {
	made := "it would have made " + plural(condensations, "early condensation")
	switch {
	case saved == nil:
		return made + ", at unknown prices"
	case *saved <= 0:
		return made + ", and cost no less so far"
	}
	return made + ", and cost about " + report.Dollars(saved) + " less"
}

func statusTable(s report.Status) table {
	rows := table{
		{"Task", s.TaskID},
		{"Title", s.Title},
		{"Model", fmt.Sprintf("%s, in the %s format", cmp.Or(s.Model, "not named"), s.Format)},
		{"Window", fmt.Sprintf("%s tokens, %s", report.Short(s.Window), windowSources[s.WindowSource])},
		{"Context", fmt.Sprintf("%s tokens, %s of the window", report.Short(s.Tokens), percent(s.Tokens, s.Window))},
		{"Made of", describeBreakdown(s.Breakdown)},
		{"History", fmt.Sprintf("%s, %s on disk", plural(s.Length, "message"), diskSize(s.Bytes))},
		{"Condensing", s.Policy()},
	}
	if s.Lowered != "" && s.AutoCondenseContext {
		rows.add("", s.Lowered)
	}
	if s.TargetAsked > s.Target {
		rows.add("", "The target is lowered from "+report.Short(s.TargetAsked)+", to stay well below the threshold.")
	}
	rows.add("Settings", s.SettingsLine())
	if s.Project != "" {
		rows.add("Project", s.Project)
	}
	if s.Private {
		rows.add("Private", "no other task is told of it, or can recall it")
	}
	if s.Source == archive.GatewaySource || (s.Hosted != nil && !s.Hosted.AddsOnly) {
		rows.add("Summarizer", s.Summarizer)
	}
	if s.Instructions > 0 {
		rows.add("Instructions", report.Short(s.Instructions)+" tokens from the host, which stay like the system prompt")
	}
	if c := s.Condensation; c != nil {
		rows.add("In force", fmt.Sprintf("%s (%s, %s): %s → %s tokens, for the first %s",
			c.Handle, c.Trigger, c.Method, report.Short(c.TokensBefore), report.Short(c.TokensAfter), plural(c.Cut, "message")))
		rows.add("Why", c.Why)
		rows.add("Removed", fmt.Sprintf("%s tokens by %s", report.Short(s.TokensSaved), plural(s.Condensations, "condensation")))
	}
	if e := s.Economy; e.Enabled {
		rows.add("Economy", fmt.Sprintf("on, for a prompt cache that lasts %s (%s)", time.Duration(e.CacheSeconds)*time.Second, cacheSources[e.CacheSource]))
	} else if e.WouldHaveCondensed > 0 {
		rows.add("Economy", "off; "+describeWouldHave(e.WouldHaveCondensed, e.WouldHaveSavedDollars))
	}
	if s.Cost.Count > 0 {
		rows.add("Summaries", fmt.Sprintf("%s, cost %s", plural(s.Cost.Count, "call"), report.Dollars(s.Cost.Dollars)))
	}
	if s.Net.Verdict != report.VerdictEven {
		rows.add("Net", s.Net.Text)
	}
	for _, pin := range s.Pins {
		rows.add("Pin", pin.Handle+": "+clip(pin.Preview, 60)+pin.Remarks())
	}
	for _, checkpoint := range s.Checkpoints {
		rows.add("Checkpoint", fmt.Sprintf("%s, at %s", checkpoint.Name, plural(checkpoint.Length, "message")))
	}
	return rows
}

func describeBreakdown(b report.Breakdown) string {
	var shares []string
	for _, share := range []struct {
		name   string
		tokens int
	}{
		{"system prompt", b.System}, {"tools", b.Tools}, {"condensed", b.Condensed}, {"human", b.Human},
		{"assistant", b.Assistant}, {"tool output", b.ToolOutput}, {"pictures", b.Pictures}, {"host", b.Host},
	} {
		if share.tokens > 0 {
			shares = append(shares, share.name+" "+report.Short(share.tokens))
		}
	}
	return cmp.Or(strings.Join(shares, ", "), "nothing yet")
}
