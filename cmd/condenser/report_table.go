package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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

// reportTable fits a terminal of that width. Zero is none.
func reportTable(made *spending.Report, width int) string {
	text := &reportText{Report: made, width: min(cmp.Or(width, widestReport), widestReport)}
	text.totals()
	if made.Total.Calls > 0 {
		text.projects()
		text.parts()
	}
	text.tools()
	text.compactions()
	text.estimates()
	return text.String()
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
		t.say("", fmt.Sprintf("Cost: %s for %s in %s%s.", t.Total.Cost(), spending.Count(t.Total.Calls, "call"), spending.Count(t.Logs, "log"), period))
		t.say("", t.Notes.Prices, t.Notes.Unpriced)
	}
	if len(t.NoUsage) > 0 {
		t.say("", fmt.Sprintf("No usage is recorded in %s: %s.", spending.Count(len(t.NoUsage), "log"), someOf(t.NoUsage)))
	}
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
	heading := []any{"Project / week of", "Total"}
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
	// The total comes first.
	sums := make([]spending.Spend, 1+len(starts))
	for _, project := range projects {
		for _, week := range project.Weeks {
			column := 1 + slices.IndexFunc(starts, func(start string) bool { return start <= week.Start })
			for _, sum := range []*spending.Spend{&sums[0], &sums[column]} {
				sum.Calls, sum.UnpricedCalls, sum.Dollars = sum.Calls+week.Calls, sum.UnpricedCalls+week.UnpricedCalls, sum.Dollars+week.Dollars
			}
		}
	}
	row := []any{name}
	for _, sum := range sums {
		if sum.Calls == 0 {
			row = append(row, "-")
		} else {
			row = append(row, sum.Cost())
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
			rows.add(part.Label, spending.Dollars(part.Dollars), spending.Percent(100*part.Dollars/t.Total.Dollars), report.Short(part.Tokens))
		}
	}
	t.WriteString("\n" + rows.String())
	if t.Avoidable != nil {
		t.say("", t.Avoidable.Finding)
		t.say("", t.Avoidable.Remedy)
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
			spending.Count(unused.Tasks, "task"), unused.Agent, len(names), spending.Count(unused.Offered, "tool"), report.Short(unused.Tokens), someOf(names)))
	}
}

func (t *reportText) compactions() {
	t.WriteString("\n")
	if dropped := t.DroppedTurns(); dropped == 0 {
		t.say("", fmt.Sprintf("Compactions: %s.", spending.Number(len(t.Compactions))))
	} else {
		t.say("", fmt.Sprintf("Compactions: %s, which dropped or reworded %s of your turns. --html lists them all.", spending.Number(len(t.Compactions)), spending.Number(dropped)))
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
	rows := table{{"Estimate", "Cost", "Change"}, {"As your logs record it", t.Total.Cost(), "-"}}
	if kept := t.Estimates[0].Kept; kept != nil {
		rows[0], rows[1] = append(rows[0], "Your turns kept"), append(rows[1], fmt.Sprint(kept.ByAgent, " of ", kept.Turns))
	}
	for _, estimate := range t.Estimates {
		row := []any{estimate.Label, "about " + spending.Dollars(estimate.Dollars), estimate.Change}
		if kept := estimate.Kept; kept != nil {
			row = append(row, fmt.Sprint(kept.ByCondenser, " of ", kept.Turns))
		}
		rows.add(row...)
	}
	t.WriteString("\n" + rows.String())
	t.say("", t.Notes.Estimate, t.Notes.Kept)
}
