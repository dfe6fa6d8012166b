package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"condenser/session/report"
	"condenser/session/spending"
)

const (
	// chartedWeeks is a year's. The table under the chart has them all.
	chartedWeeks = 53
	// coloredProjects have a color each, and the others share one.
	coloredProjects = 5
	// mostLabels fit under the chart on a phone.
	mostLabels = 4
)

func projectColor(rank int) string {
	if rank >= coloredProjects {
		return "others"
	}
	return fmt.Sprint("project", rank)
}

// weekChart has a column for every week up to the last, also for those without a call.
type weekChart struct {
	Columns []column
	// Scale labels the lines of the grid, from the top.
	Scale  []string
	Legend []row
	// Summary is for those who can't see the chart.
	Summary string
	// IsPartial says that earlier weeks, or calls without a date, are in the table alone.
	IsPartial bool
}

type column struct {
	Title, Label string
	Blocks       []block
}

type block struct {
	Color  string
	Length float64
}

func (v view) amount(spend spending.Spend) string {
	if v.IsPriced() {
		return spend.Cost()
	}
	return report.Short(spend.InputTokens+spend.OutputTokens) + " tokens"
}

// WeekChart is nil where there are no two weeks to compare.
func (v view) WeekChart() *weekChart {
	weeks := recentWeeks(v.Weeks)
	if len(weeks) < 2 {
		return nil
	}
	peak := slices.MaxFunc(weeks, func(a, b spending.Week) int { return cmp.Compare(v.size(a.Spend), v.size(b.Spend)) })
	top := roundUp(v.size(peak.Spend))
	if top == 0 {
		return nil
	}
	chart := &weekChart{
		Scale:     []string{v.tick(top), v.tick(top / 2), v.tick(0)},
		Legend:    v.legend(),
		Summary:   fmt.Sprintf("%s, by project. The highest is that of %s, at %s.", spending.Count(len(weeks), "week"), weekName(peak.Start), v.amount(peak.Spend)),
		IsPartial: weeks[0].Start != v.Weeks[0].Start,
	}
	stacks, labelEvery := v.stacks(), (len(weeks)+mostLabels-1)/mostLabels
	for i, week := range weeks {
		made := column{Title: fmt.Sprintf("Week of %s: %s", weekName(week.Start), v.amount(week.Spend))}
		if i%labelEvery == (labelEvery-1)/2 {
			made.Label = weekName(week.Start)
		}
		for rank, size := range stacks[week.Start] {
			if size > 0 {
				made.Blocks = append(made.Blocks, block{projectColor(rank), length(size, top)})
			}
		}
		chart.Columns = append(chart.Columns, made)
	}
	return chart
}

// recentWeeks returns the last year's weeks from the first that had a call, with the idle ones filled in.
func recentWeeks(all []spending.Week) (recent []spending.Week) {
	if len(all) == 0 {
		return nil
	}
	last, err := time.Parse(time.DateOnly, all[len(all)-1].Start)
	if err != nil {
		return nil
	}
	for back := chartedWeeks - 1; back >= 0; back-- {
		start := last.AddDate(0, 0, -7*back).Format(time.DateOnly)
		if i := slices.IndexFunc(all, func(week spending.Week) bool { return week.Start == start }); i >= 0 {
			recent = append(recent, all[i])
		} else if len(recent) > 0 {
			recent = append(recent, spending.Week{Start: start})
		}
	}
	return recent
}

// stacks has, for each week, the size of each colored project and then that of all the others.
func (v view) stacks() map[string][coloredProjects + 1]float64 {
	stacks := map[string][coloredProjects + 1]float64{}
	for rank, project := range v.Projects {
		for _, week := range project.Weeks {
			stack := stacks[week.Start]
			stack[min(rank, coloredProjects)] += v.size(week.Spend)
			stacks[week.Start] = stack
		}
	}
	return stacks
}

func (v view) legend() []row {
	rows := v.ProjectRows()
	if len(rows) > coloredProjects+1 {
		rows[coloredProjects].Name = fmt.Sprint(spending.Number(len(rows)-coloredProjects), " others")
		return rows[:coloredProjects+1]
	}
	return rows
}

// roundUp returns a round number for the top of the scale, whose half is round too.
func roundUp(size float64) float64 {
	if size <= 0 {
		return 0
	}
	power := math.Pow(10, math.Floor(math.Log10(size)))
	steps := []float64{1, 1.2, 1.6, 2, 3, 4, 5, 6, 8}
	if i := slices.IndexFunc(steps, func(step float64) bool { return step*power >= size }); i >= 0 {
		return steps[i] * power
	}
	return 10 * power
}

func (v view) tick(size float64) string {
	switch {
	case !v.IsPriced():
		return report.Short(int(size))
	case size == math.Trunc(size):
		return "$" + spending.Number(int(size))
	}
	return spending.Dollars(size)
}
