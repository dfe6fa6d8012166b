package spending

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/agent/logs"
	"condenser/session/report"
)

// avoidable leaves out new content and output, which are the work itself, and parts that are too small to matter.
func (r *Report) avoidable() *Avoidable {
	largest := slices.MaxFunc([]Part{r.Parts[historyAt], r.Parts[expiredAt], r.Parts[fixedAt]}, func(a, b Part) int { return cmp.Compare(a.Dollars, b.Dollars) })
	if largest.Dollars <= r.Total.Dollars/10 {
		return nil
	}
	finding := fmt.Sprintf("%s is the largest avoidable part: %s, or %s of the total.", largest.Label, Dollars(largest.Dollars), Percent(100*largest.Dollars/r.Total.Dollars))
	return &Avoidable{Kind: largest.Kind, Finding: finding, Remedy: r.remedy(largest.Kind)}
}

// remedy recommends economy only where its estimate is a saving.
func (r *Report) remedy(kind Kind) string {
	const economy = "Start your agent with `condenser run --economy -- AGENT`, "
	economyPays := slices.ContainsFunc(r.Estimates, func(e Estimate) bool { return e.Mode == economyMode && e.SavedDollars >= r.Total.Dollars/50 })
	switch {
	case kind == History && economyPays:
		return economy + "which condenses the context whenever that lowers the bill."
	case kind == History:
		return "Start a new session for each new task, so that calls don't carry the old one."
	case kind == ExpiredCaches && economyPays:
		return economy + "which condenses a large context after a pause, before it is paid for again."
	case kind == ExpiredCaches:
		return "Compact before a long pause, or start a new session after it."
	}
	return "Turn off the MCP servers and tools that you don't use, and shorten instruction files."
}

func (r *Report) notes(bills []*logs.Bill, conversations []*conversation, tools toolUses) Notes {
	notes := Notes{Prices: "Dollars are the APIs' list prices, whatever plan you have, for the calls that the logs record."}
	totals := 0
	for _, bill := range bills {
		if slices.ContainsFunc(bill.Asides, func(call *logs.Call) bool { return call.IsTotal }) {
			totals++
		}
	}
	if totals > 0 {
		notes.Prices += fmt.Sprintf(" With only a total to go by, the price and the parts of %s are rough.", Count(totals, "log"))
	}
	if r.Total.UnpricedCalls > 0 {
		notes.Unpriced = "Not in the dollars, since their price is unknown: " + r.unpricedModels() + "."
	}
	if unseen := tools.unseenAgents(); len(unseen) > 0 && r.Total.Calls > 0 {
		notes.Tools = fmt.Sprintf("The logs of %s don't hold the tools. After a `condenser run`, the next report lists those never used.", strings.Join(unseen, ", "))
	}
	if len(r.Estimates) > 0 {
		notes.Estimate = "An estimate, from simulating your calls with Condenser and with the agent's own compaction, summaries included."
		if slices.ContainsFunc(conversations, (*conversation).usedCondenser) {
			notes.Estimate += " Sessions that Condenser has condensed stay as they were."
		}
		if kept := r.Estimates[0].Kept; kept != nil {
			notes.Kept = fmt.Sprintf("Turns count only word for word. Condenser was tried in place of the last compaction of %s.", Count(kept.Logs, "log"))
		}
	}
	return notes
}

func (r *Report) unpricedModels() string {
	const most = 4
	var names []string
	for _, model := range r.Models {
		if model.UnpricedCalls > 0 {
			names = append(names, fmt.Sprintf("%.60s (%s tokens)", model.ID, report.Short(model.UnpricedTokens)))
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}
