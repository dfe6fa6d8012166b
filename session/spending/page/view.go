package page

import (
	"math"
	"slices"

	"condenser/session/spending"
)

// view is the report, with the lengths of its bars. Those are percentages.
type view struct{ *spending.Report }

func length[N int | float64](part, whole N) float64 {
	if whole <= 0 || part <= 0 {
		return 0
	}
	return math.Round(float64(part)/float64(whole)*10_000) / 100
}

// IsPriced says that the charts show dollars. Where no call has a price, they show tokens.
func (v view) IsPriced() bool { return v.Total.Dollars > 0 }

func (v view) size(spend spending.Spend) float64 {
	if v.IsPriced() {
		return spend.Dollars
	}
	return float64(spend.InputTokens + spend.OutputTokens)
}

// Tokens is all that was sent and received.
func (v view) Tokens() int { return v.Total.InputTokens + v.Total.OutputTokens }

// Share is a part's share of the bill.
func (v view) Share(part spending.Part) float64 {
	if v.IsPriced() {
		return length(part.Dollars, v.Total.Dollars)
	}
	return length(part.Tokens, v.Tokens())
}

// Dropping are the compactions that dropped some of the human's turns.
func (v view) Dropping() []spending.Compaction {
	return slices.DeleteFunc(slices.Clone(v.Compactions), func(c spending.Compaction) bool { return len(c.Dropped) == 0 })
}

// Keeping are the other compactions.
func (v view) Keeping() []spending.Compaction {
	return slices.DeleteFunc(slices.Clone(v.Compactions), func(c spending.Compaction) bool { return len(c.Dropped) > 0 })
}

// EstimateLength measures a cost against the dearest of the real one and the estimates.
func (v view) EstimateLength(cost float64) float64 {
	dearest := v.Total.Dollars
	for _, estimate := range v.Estimates {
		dearest = max(dearest, estimate.Dollars)
	}
	return length(cost, dearest)
}

// row is a project or a model in a ranking.
type row struct {
	spending.Project
	Amount, Color string
	Length        float64
}

// ProjectRows have the colors of the chart of weeks.
func (v view) ProjectRows() []row { return v.rank(v.Projects, projectColor) }

// ModelRows rank the models.
func (v view) ModelRows() []row {
	var models []spending.Project
	for _, model := range v.Models {
		models = append(models, spending.Project{Name: model.ID, Spend: model.Spend})
	}
	return v.rank(models, func(int) string { return "plain" })
}

func (v view) rank(entries []spending.Project, color func(rank int) string) (rows []row) {
	var largest float64
	for _, entry := range entries {
		largest = max(largest, v.size(entry.Spend))
	}
	for rank, entry := range entries {
		rows = append(rows, row{entry, v.amount(entry.Spend), color(rank), length(v.size(entry.Spend), largest)})
	}
	return rows
}
