package bill

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"text/tabwriter"
	"time"

	"condenser/condense"
	"condenser/experiments"
	"condenser/session/budget"
	"condenser/session/report"
)

var (
	wanted    = flag.Bool("report", false, "run the benchmark")
	logFiles  = flag.String("logs", "*/*.jsonl", "which logs under CONDENSER_CORPUS to replay")
	rows      = flag.String("rows", "", "a pattern for the rows to run, such as '200k.*economy'")
	survival  = flag.Bool("survival", true, "measure what the contexts hold")
	cliffPath = flag.String("cliff", "", "CliffCompaction's program")
	ownPath   = flag.String("condenser", "", "Condenser's program")
)

type row struct {
	name string
	run  policy
	// simulated puts it on the test's clock.
	simulated bool
}

// settings has Claude Code's limits, as it compacts sooner than Codex or pi.
var settings = []setting{{window: 200_000, agentLimit: 167_000}, {window: 1_000_000, agentLimit: 367_000}}

func rowsFor(s setting) []row {
	// The agent is also set to compact where Condenser does: by default, and with economy in mid-turn.
	facts := budget.Facts{Settings: experiments.Default()}
	facts.Settings.AutoCondenseContext = true
	facts.Model.ID, facts.Model.ContextWindow, facts.KnownLimit.Tokens = model, s.window, s.agentLimit
	byDefault := budget.New(facts).CondenseAt
	likeEconomy := func(a *account) error { return ownCompaction(a.task.fixed + budget.EconomyMidTurn)(a) }
	all := []row{
		{"the agent alone", ownCompaction(s.agentLimit), false},
		{"the agent, set to " + report.Short(byDefault), ownCompaction(byDefault), false},
		{"the agent, set to 85k", ownCompaction(85_000), false},
		{"the agent, as soon as economy", likeEconomy, false},
		{"Condenser, model", condensing(false, true), true},
		{"Condenser, model, economy", condensing(true, true), true},
		{"Condenser, builtin", condensing(false, false), true},
		{"Condenser, builtin, economy", condensing(true, false), true},
	}
	// Its README advises these.
	for _, threshold := range map[int][]int{200_000: {100_000, 128_000}, 1_000_000: {200_000}}[s.window] {
		if *cliffPath != "" {
			all = append(all, row{"CliffCompaction at " + report.Short(threshold), cliff(*cliffPath, threshold), false})
		}
	}
	return append(all, row{"no compaction", untouched, false}, row{"the floor", floor, false})
}

func chosenTasks(t *testing.T) []*task {
	if !*wanted {
		t.Skip("run by make bench-bill")
	}
	tasks, err := readTasks(os.Getenv("CONDENSER_CORPUS"), *logFiles, "../..")
	if err != nil || len(tasks) == 0 {
		t.Fatalf("no logs to replay: %v", err)
	}
	return tasks
}

func TestBill(t *testing.T) {
	tasks := chosenTasks(t)
	fmt.Printf("%d logs, at %s's prices\n", len(tasks), model)
	for _, s := range settings {
		out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(out, "\nwindow %s\tbill\tinput\tsummaries\treading again\trequests\tcold\ttoo large\tcompactions\tby a model\tturns\tfiles\n", report.Short(s.window))
		for _, r := range rowsFor(s) {
			if !regexp.MustCompile(*rows).MatchString(report.Short(s.window) + " " + r.name) {
				continue
			}
			b := r.replay(t, tasks, s)
			fmt.Fprintf(out, "%s\t$%.2f\t$%.2f\t$%.2f\t$%.2f\t%d\t%d\t%d\t%d\t%d\t%s\t%s\n", r.name, b.total(), b.input, b.summaries, b.rereading,
				b.requests, b.cold, b.tooLarge, b.compactions, b.byModel, percent(b.asks), percent(b.files))
		}
		out.Flush()
	}
}

func (r row) replay(t *testing.T, tasks []*task, s setting) *bill {
	b := &bill{setting: s, sampled: *survival}
	for _, task := range tasks {
		run := func(t *testing.T) {
			if err := r.run(b.open(task)); err != nil {
				t.Fatalf("%s: %v", r.name, err)
			}
		}
		if r.simulated {
			synctest.Test(t, run)
		} else {
			run(t)
		}
	}
	return b
}

func percent(share condense.Share) string {
	if share.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(share.Kept)/float64(share.Of))
}

// TestOverhead sends the longest log through each real process, and then only its start.
func TestOverhead(t *testing.T) {
	const shorter = 300
	longest := slices.MaxFunc(chosenTasks(t), func(a, b *task) int { return len(a.requests) - len(b.requests) })
	printOverhead(t, longest)
	if len(longest.requests) > shorter {
		longest.requests = longest.requests[:shorter]
		printOverhead(t, longest)
	}
}

func printOverhead(t *testing.T, log *task) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer out.Flush()
	fmt.Fprintf(out, "\n%d requests, window 200k\tmedian delay\t99th percentile\tCPU a request\tpeak memory\n", len(log.requests))
	for _, c := range []struct {
		name, program string
		start         func(*proxy) error
	}{
		{"no proxy", "none", func(*proxy) error { return nil }},
		{"Condenser", *ownPath, func(p *proxy) error { return p.startCondenser(*ownPath, 200_000) }},
		{"CliffCompaction at 128k", *cliffPath, func(p *proxy) error { return p.startCliff(*cliffPath, 128_000) }},
	} {
		if c.program == "" {
			continue
		}
		p, err := newProxy()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(p.close)
		if err := c.start(p); err != nil {
			t.Fatal(err)
		}
		found, err := p.measure(log)
		if err != nil {
			t.Fatal(err)
		}
		ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
		fmt.Fprintf(out, "%s\t%.1f ms\t%.0f ms\t%.1f ms\t%d MB\n", c.name, ms(found.median), ms(found.slowest), ms(found.cpu), found.peakMB)
	}
}
