package page

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"condenser/session/spending"
)

var markupOnly = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)

// textOf returns the words of the page.
func textOf(t *testing.T, made spending.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, &made); err != nil {
		t.Fatal(err)
	}
	if fault := regexp.MustCompile(`ZgotmplZ|NaN|Inf\b`).FindString(out.String()); fault != "" {
		t.Errorf("the page holds %s", fault)
	}
	return strings.Join(strings.Fields(markupOnly.ReplaceAllString(out.String(), " ")), " ")
}

func week(start string, dollars float64) spending.Week {
	return spending.Week{Start: start, Spend: spending.Spend{Calls: 1, Dollars: dollars}}
}

func TestAnUnknownPriceIsNeverShownAsZero(t *testing.T) {
	unknown := spending.Spend{Calls: 2, UnpricedCalls: 2, InputTokens: 5000}
	partly := spending.Spend{Calls: 3, UnpricedCalls: 2, InputTokens: 6000, Dollars: 1234.5}
	for wanted, total := range map[string]spending.Spend{"These logs record no usage": {}, "used 5k tokens": unknown, "cost at least $1,234.50": partly} {
		text := textOf(t, spending.Report{
			Total: total, Weeks: []spending.Week{{Start: "2026-03-02", Spend: unknown}, {Start: "2026-03-09", Spend: unknown}},
			Projects: []spending.Project{{Name: "shop", Spend: total}}, Models: []spending.Model{{ID: "local", Spend: unknown}},
		})
		if !strings.Contains(text, wanted) || strings.Contains(text, "$0") {
			t.Errorf("wanted %q and no $0 in: %s", wanted, text)
		}
	}
}

func TestLongListsAreFoldedAndLoseNothing(t *testing.T) {
	for _, size := range []int{1, 3, 4, 5, 8, 9, 13, 14, 40} {
		made := spending.Report{Total: spending.Spend{Calls: 1, Dollars: 1}, UnusedTools: []spending.UnusedTools{{}}}
		var names, quotes []string
		name := func() string {
			names = append(names, fmt.Sprintf("name%d.", len(names)))
			return names[len(names)-1]
		}
		for range size {
			made.Projects = append(made.Projects, spending.Project{Name: name(), Folder: name()})
			made.Models = append(made.Models, spending.Model{ID: name()})
			made.UnusedTools[0].Tools = append(made.UnusedTools[0].Tools, spending.Tool{Name: name()})
			made.Compactions = append(made.Compactions, spending.Compaction{Log: name(), Dropped: []string{name()}}, spending.Compaction{Sentence: name()})
			made.NoUsage, made.Problems = append(made.NoUsage, name()), append(made.Problems, spending.Problem{Path: name(), Cause: name()})
			quotes = append(quotes, name())
		}
		made.Compactions = append(made.Compactions, spending.Compaction{Dropped: quotes})
		text := textOf(t, made)
		for _, name := range names {
			if times := strings.Count(text, name); times != 1 {
				t.Errorf("with lists of %d, %s is there %d times", size, name, times)
			}
		}
	}
}

func TestTheChartKeepsIdleWeeksAndStacksTheProjects(t *testing.T) {
	made := &spending.Report{
		Total: spending.Spend{Dollars: 100},
		Weeks: []spending.Week{week("", 1), week("1970-01-05", 90), week("2025-12-22", 7), week("2026-01-05", 2)},
	}
	for range 7 {
		made.Projects = append(made.Projects, spending.Project{Weeks: []spending.Week{week("2025-12-22", 1)}})
	}
	chart := view{made}.WeekChart()
	if len(chart.Columns) != 3 || chart.Columns[1].Blocks != nil || !chart.IsPartial || !slices.Equal(chart.Scale, []string{"$8", "$4", "$0"}) {
		t.Fatalf("the chart is %+v", chart)
	}
	if blocks := chart.Columns[0].Blocks; len(blocks) != 6 || blocks[0] != (block{"project0", 12.5}) || blocks[5] != (block{"others", 25}) {
		t.Errorf("the first week is %+v", blocks)
	}
	if last := chart.Legend[len(chart.Legend)-1]; last.Name != "2 others" {
		t.Errorf("the legend ends in %q", last.Name)
	}
}
