// Command bill prices the input of replayed tasks with a prompt cache, under Condenser and under simpler policies.
//
// It replays the logs named on the command line, else those under CONDENSER_CORPUS, else the demo's task.
// A request reads from the cache the messages with which the one before it also began, and writes the rest.
// The cache never expires, and every policy gets the same replies: rereading what was dropped is not priced.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"text/tabwriter"

	"condenser/internal/agent/logs"
	"condenser/internal/llm"
	"condenser/internal/sample"
	"condenser/session"
)

const sampleTokens = 300_000

var windows = []int{200_000, 64_000}

func main() {
	log.SetFlags(0)
	modelID := flag.String("model", "claude-sonnet-4-5", "whose prices to use")
	flag.Parse()
	model, _ := llm.Lookup(*modelID)
	if model.Prices == nil {
		log.Fatalf("the catalogue has no prices for %s", *modelID)
	}
	tasks, err := readTasks(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d tasks, at %s's prices: $%g a million tokens written to the cache, $%g read\n", len(tasks), *modelID, model.Prices.CacheWrite, model.Prices.CacheRead)
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, window := range windows {
		fmt.Fprintf(out, "\nwindow %s\trequests\ttoo large\tinput\tcached\tbill\tagainst none\n", session.Short(window))
		var baseline float64
		for i, policy := range policies {
			var total bill
			for _, task := range tasks {
				total.window, total.last = window, nil
				if err := policy.replay(task, window, total.send); err != nil {
					log.Fatalf("%s: %v", policy.name, err)
				}
			}
			dollars := model.Prices.Dollars(total.usage)
			if i == 0 {
				baseline = dollars
			}
			fmt.Fprintf(out, "%s\t%d\t%d\t%s\t%d%%\t$%.2f\t%.0f%%\n", policy.name, total.requests, total.tooLarge,
				session.Short(total.usage.Input), total.usage.CacheRead*100/max(total.usage.Input, 1), dollars, 100*dollars/baseline)
		}
		out.Flush()
	}
}

func readTasks(paths []string) ([]*task, error) {
	if corpus := os.Getenv("CONDENSER_CORPUS"); len(paths) == 0 && corpus != "" {
		for _, pattern := range []string{"*.json*", "*.traj"} {
			found, _ := filepath.Glob(filepath.Join(corpus, "*", pattern))
			paths = append(paths, found...)
		}
	}
	read := logs.ReadFile
	if len(paths) == 0 {
		paths, read = []string{"."}, readSample
	}
	var tasks []*task
	for _, path := range paths {
		conversation, err := read(path)
		if err != nil {
			return nil, err
		}
		task, err := newTask(conversation)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func readSample(folder string) (*logs.Log, error) {
	body, err := sample.Task(os.DirFS(folder), sampleTokens)
	if err != nil {
		return nil, err
	}
	return logs.Read(body)
}
