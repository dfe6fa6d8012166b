package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"condenser/session/report"
	"condenser/session/spending"
)

// The table shows so many of each, to stay about one screen long. The JSON and the page have all.
const (
	shownProjects    = 5
	shownWeeks       = 4
	shownCompactions = 3
	shownNames       = 3
	widestReport     = 120
)

// reportText is the table as it is being written.
type reportText struct {
	strings.Builder
	*spending.Report
	width int
}

func printReport(command *cobra.Command, made *spending.Report) error {
	text := &reportText{Report: made, width: min(cmp.Or(terminalWidth(command.OutOrStdout()), widestReport), widestReport)}
	text.totals()
	if made.Total.Calls > 0 {
		text.projects()
		text.parts()
	}
	text.tools()
	text.compactions()
	text.estimates()
	return printText(command, text.String())
}

// say writes sentences, broken into lines that fit. It writes nothing for none.
func (t *reportText) say(indent string, sentences ...string) {
	line := ""
	for word := range strings.FieldsSeq(strings.Join(sentences, " ")) {
		if line != "" && len([]rune(indent+line+" "+word)) > t.width {
			t.WriteString(indent + line + "\n")
			line = ""
		}
		line = strings.TrimSpace(line + " " + word)
	}
	if line != "" {
		t.WriteString(indent + line + "\n")
	}
}

func (t *reportText) totals() {
	period := ""
	if !t.From.IsZero() {
		period = fmt.Sprintf(", from %s to %s", t.From.Local().Format(time.DateOnly), t.To.Local().Format(time.DateOnly))
	}
	if t.Total.Calls > 0 {
		t.say("", fmt.Sprintf("Cost: %s for %s in %s%s.", priceOf(t.Total), plural(t.Total.Calls, "call"), plural(t.Logs, "log"), period))
		t.say("", t.Notes.Prices, t.Notes.Unpriced)
	}
	if len(t.NoUsage) > 0 {
		t.say("", fmt.Sprintf("No usage is recorded in %s: %s.", plural(len(t.NoUsage), "log"), someOf(t.NoUsage)))
	}
}

// priceOf marks with a plus a price that leaves calls out.
func priceOf(spends ...spending.Spend) string {
	var sum spending.Spend
	for _, spend := range spends {
		sum.Calls, sum.UnpricedCalls, sum.Dollars = sum.Calls+spend.Calls, sum.UnpricedCalls+spend.UnpricedCalls, sum.Dollars+spend.Dollars
	}
	switch sum.UnpricedCalls {
	case sum.Calls:
		return "unknown"
	case 0:
		return report.Dollars(&sum.Dollars)
	}
	return report.Dollars(&sum.Dollars) + "+"
}

func someOf(names []string) string {
	if len(names) <= shownNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shownNames], ", "), len(names)-shownNames)
}

func (t *reportText) projects() {
	// A column has the weeks from its own up to the next column's.
	const otherColumns, weekColumn = 43, 12
	weeks := max(1, min(shownWeeks, (t.width-otherColumns)/weekColumn))
	var starts []string
	heading := []any{"Project, by week of", "Total"}
	for at, week := range slices.Backward(t.Weeks) {
		if len(starts) == weeks && at > 0 {
			starts, heading = append(starts, ""), append(heading, "earlier")
			break
		}
		starts, heading = append(starts, week.Start), append(heading, cmp.Or(week.Start, "undated"))
	}
	rows := table{heading}
	for at, project := range t.Projects {
		if at == shownProjects && at < len(t.Projects)-1 {
			rows.add(weekRow(fmt.Sprint(len(t.Projects)-at, " others"), t.Projects[at:], starts)...)
			break
		}
		rows.add(weekRow(clip(project.Name, 24), t.Projects[at:at+1], starts)...)
	}
	if len(t.Projects) > 1 {
		rows.add(weekRow("All", t.Projects, starts)...)
	}
	t.WriteString("\n" + rows.String())
}

func weekRow(name string, projects []spending.Project, starts []string) []any {
	var all []spending.Spend
	columns := make([][]spending.Spend, len(starts))
	for _, project := range projects {
		for _, week := range project.Weeks {
			at := slices.IndexFunc(starts, func(start string) bool { return start <= week.Start })
			all, columns[at] = append(all, week.Spend), append(columns[at], week.Spend)
		}
	}
	row := []any{name, priceOf(all...)}
	for _, spends := range columns {
		if len(spends) == 0 {
			row = append(row, "-")
		} else {
			row = append(row, priceOf(spends...))
		}
	}
	return row
}

func (t *reportText) parts() {
	rows := table{{"Where it went", "Cost", "Share", "Tokens"}}
	for _, part := range t.Parts {
		if t.Total.Dollars == 0 {
			rows.add(part.Label, "unknown", "-", report.Short(part.Tokens))
		} else {
			rows.add(part.Label, report.Dollars(&part.Dollars), fmt.Sprintf("%.0f%%", 100*part.Dollars/t.Total.Dollars), report.Short(part.Tokens))
		}
	}
	t.WriteString("\n" + rows.String())
	if t.Avoidable != nil {
		t.say("", t.Avoidable.Finding, t.Avoidable.Remedy)
	}
}

func (t *reportText) tools() {
	if t.Avoidable != nil && t.Avoidable.Kind == spending.FixedPrompt {
		t.say("", t.Notes.Tools)
	}
	for _, unused := range t.UnusedTools[:min(len(t.UnusedTools), shownNames)] {
		var names []string
		for _, tool := range unused.Tools {
			names = append(names, fmt.Sprintf("%s (%s)", clip(tool.Name, 60), report.Short(tool.Tokens)))
		}
		t.say("", fmt.Sprintf("Never used in %s of %s: %d of %s, with %s tokens: %s.",
			plural(unused.Tasks, "task"), unused.Agent, len(names), plural(unused.Offered, "tool"), report.Short(unused.Tokens), someOf(names)))
	}
}

func (t *reportText) compactions() {
	t.WriteString("\n")
	dropped := 0
	for _, made := range t.Compactions {
		dropped += len(made.Dropped)
	}
	if dropped == 0 {
		t.say("", "Compactions:", fmt.Sprint(len(t.Compactions), "."))
	} else {
		t.say("", fmt.Sprintf("Compactions: %d. Your turns not kept word for word: %d. --html lists them all.", len(t.Compactions), dropped))
	}
	size := func(tokens int) string {
		if tokens == 0 {
			return "?"
		}
		return report.Short(tokens)
	}
	// The newest that dropped something come first.
	shown := slices.SortedStableFunc(slices.Values(t.Compactions), func(a, b spending.Compaction) int { return min(len(b.Dropped), 1) - min(len(a.Dropped), 1) })
	for _, made := range shown[:min(len(shown), shownCompactions)] {
		when := "undated"
		if !made.At.IsZero() {
			when = localTime(made.At)
		}
		t.say("  ", fmt.Sprintf("%s, %s, %s → %s tokens.", when, clip(made.Project, 24), size(made.TokensBefore), size(made.TokensAfter)), made.Sentence)
		// With fewer compactions there is room for more of each.
		quotes := shownCompactions / min(len(t.Compactions), shownCompactions)
		longest := slices.SortedStableFunc(slices.Values(made.Dropped), func(a, b string) int { return len(b) - len(a) })
		for _, words := range longest[:min(len(longest), quotes)] {
			t.WriteString("    “" + clip(words, max(t.width-6, 20)) + "”\n")
		}
	}
}

func (t *reportText) estimates() {
	if len(t.Estimates) == 0 {
		return
	}
	t.WriteString("\n")
	t.say("", "With Condenser.", t.Notes.Estimate)
	for _, estimate := range t.Estimates {
		kept := cmp.Or(estimate.Kept, &spending.Kept{})
		t.say("  ", estimate.Label+":", estimate.Sentence, kept.Sentence)
	}
}
