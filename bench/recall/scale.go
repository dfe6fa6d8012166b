//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"condenser/bench/quizfile"
	"condenser/internal/wire"
)

// scale times the program's searches, each in a new process: of one long task, and of a project of many.
// The tasks are the quiz's conversations over and over, each cut at other places.
func scale(program string, cases []quizfile.Case) error {
	for _, size := range []struct{ tasks, tokens int }{{1, 2_500_000}, {1000, 50_000}} {
		err := inScratch(func(b bench) error {
			if err := b.fill(cases, size.tasks, size.tokens); err != nil {
				return err
			}
			fmt.Printf("%d tasks of %d tokens, in one project: ", size.tasks, size.tokens)
			return b.timeSearches(program, cases)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b bench) fill(cases []quizfile.Case, tasks, tokens int) error {
	var raws []json.RawMessage
	for _, c := range cases {
		raws = append(raws, c.Messages...)
	}
	messages, err := wire.Anthropic.ParseAll(raws)
	for task, next := 0, 0; task < tasks && err == nil; task++ {
		s := stretch{format: wire.Anthropic}
		for size := 0; size < tokens; next = (next + 1) % len(messages) {
			s.messages, size = append(s.messages, raws[next]), size+messages[next].Tokens()
		}
		err = b.store(fmt.Sprint("task-", task), b.tasks.DataDir(), s)
	}
	return err
}

// timeSearches starts right after the last task was stored, while this process may still be indexing.
func (b bench) timeSearches(program string, cases []quizfile.Case) error {
	var wall, processor []time.Duration
	var peak int64
	for _, c := range cases {
		for _, q := range c.Questions {
			search := exec.Command(program, "search", "--data-dir", b.tasks.DataDir(), "--", q.Question)
			search.Dir = b.tasks.DataDir()
			began := time.Now()
			if output, err := search.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w: %s", program, err, output)
			}
			wall, processor = append(wall, time.Since(began)), append(processor, search.ProcessState.UserTime()+search.ProcessState.SystemTime())
			peak = max(peak, peakBytes(search.ProcessState))
		}
	}
	fmt.Printf("%d searches\n  wall time: %s\n  processor time: %s\n  peak memory: %d MB\n  disk: %d MB of indexes, %d MB of tasks\n",
		len(wall), spread(wall), spread(processor), peak>>20, b.bytesIn("index")>>20, b.bytesIn("tasks")>>20)
	return nil
}

func spread(times []time.Duration) string {
	sorted := slices.Sorted(slices.Values(times))
	return fmt.Sprintf("the first %d ms, the median %d ms, at most %d ms", times[0].Milliseconds(), sorted[len(sorted)/2].Milliseconds(), slices.Max(times).Milliseconds())
}

// peakBytes is an upper bound: Linux counts what this process held when it started the other.
func peakBytes(ended *os.ProcessState) int64 {
	peak := int64(ended.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it has 32 bits on some systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

func (b bench) bytesIn(folder string) (bytes int64) {
	entries, _ := os.ReadDir(filepath.Join(b.tasks.DataDir(), folder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}
