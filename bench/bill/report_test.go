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
	"condenser/internal/llm"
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

func rowsFor(window int) []row {
	all := []row{
		{"no condensing", untouched, false},
		{"sliding window, half at a time", halving, false},
		{"Condenser", condensing(false, false), true},
		{"Condenser, economy", condensing(true, false), true},
		{"Condenser, model summaries", condensing(false, true), true},
		{"Condenser, model summaries, economy", condensing(true, true), true},
	}
	// Its README advises these.
	for _, threshold := range map[int][]int{200_000: {100_000, 128_000}, 1_000_000: {200_000}}[window] {
		if *cliffPath != "" {
			all = append(all, row{"CliffCompaction at " + report.Short(threshold), cliff(*cliffPath, threshold), false})
		}
	}
	return all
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
	tasks, prices := chosenTasks(t), llm.Nearest(model).Prices
	fmt.Printf("%d logs, at %s's prices: $%g a million tokens written to the cache, $%g read\n", len(tasks), model, prices.CacheWrite, prices.CacheRead)
	for _, window := range []int{200_000, 1_000_000} {
		out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(out, "\nwindow %s\tbill\tinput\tsummaries\treading again\trequests\tcold\ttoo large\trebuilds\tturns\tfiles\n", report.Short(window))
		for _, r := range rowsFor(window) {
			if !regexp.MustCompile(*rows).MatchString(report.Short(window) + " " + r.name) {
				continue
			}
			b := r.replay(t, tasks, window)
			input, summaries, rereading := prices.Dollars(b.input), prices.Dollars(b.summaries), prices.Dollars(b.rereading)
			fmt.Fprintf(out, "%s\t$%.2f\t$%.2f\t$%.2f\t$%.2f (%d files)\t%d\t%d\t%d\t%d\t%s\t%s\n", r.name, input+summaries+rereading,
				input, summaries, rereading, b.rereads, b.requests, b.cold, b.tooLarge, b.rebuilds, percent(b.asks), percent(b.files))
		}
		out.Flush()
	}
}

func (r row) replay(t *testing.T, tasks []*task, window int) *bill {
	b := &bill{window: window, sampled: *survival}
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

// TestOverhead sends the longest log through each real process.
func TestOverhead(t *testing.T) {
	longest := slices.MaxFunc(chosenTasks(t), func(a, b *task) int { return len(a.requests) - len(b.requests) })
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer out.Flush()
	fmt.Fprintf(out, "\n%d requests, window 200k\tmedian delay\t99th percentile\tCPU a request\tpeak memory\n", len(longest.requests))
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
		found, err := p.measure(longest)
		if err != nil {
			t.Fatal(err)
		}
		ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
		fmt.Fprintf(out, "%s\t%.1f ms\t%.0f ms\t%.1f ms\t%d MB\n", c.name, ms(found.median), ms(found.slowest), ms(found.cpu), found.peakMB)
	}
}
