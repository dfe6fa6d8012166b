package e2e

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"condenser/internal/llm/llmtest"
)

// This file is a benchmark: it asserts nothing about time, and runs only under `make bench-plugins`.

// stopwatch notes when each turn reaches the model, and when its reply leaves.
type stopwatch struct {
	sync.Mutex
	asked, answered []time.Time
}

// newTimedReader has the model take a moment over each reply, as that is when a plugin does its work.
func (m *machine) newTimedReader(batches []int) (*reader, *stopwatch) {
	const thinking = 300 * time.Millisecond
	r, watch := &reader{machine: m, batches: batches}, &stopwatch{}
	m.startProvider(func(request llmtest.Request) llmtest.Reply {
		if !wantsSummary(request) {
			watch.Lock()
			defer watch.Unlock()
			time.Sleep(thinking)
			watch.asked, watch.answered = append(watch.asked, request.At), append(watch.answered, time.Now())
		}
		return r.respond(request)
	})
	m.writeReports(sum(batches))
	return r, watch
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2].Round(time.Millisecond)
}

// timeStarts is from the command to its first request. The two take turns, so that a slow minute slows both.
func (h pluginHost) timeStarts(t *testing.T) (alone, enabled time.Duration) {
	starter := func(isEnabled bool) func() time.Duration {
		m := h.newMachine(t, isEnabled)
		_, watch := m.newTimedReader(nil)
		if isEnabled {
			h.enable(m)
		}
		return func() time.Duration {
			began := time.Now()
			m.converse(h.command, nextRequest)
			return watch.asked[len(watch.asked)-1].Sub(began)
		}
	}
	startAlone, startEnabled := starter(false), starter(true)
	var without, with []time.Duration
	for range 15 {
		without, with = append(without, startAlone()), append(with, startEnabled())
	}
	return median(without), median(with)
}

// timeSteps is from a reply to the next request, in the steps that count.
func (h pluginHost) timeSteps(t *testing.T, isEnabled bool, large, small int, counts func(turns []llmtest.Request, at int) bool) time.Duration {
	m := h.newMachine(t, isEnabled)
	r, watch := m.newTimedReader(oneByOne(large + small))
	for number := large + 1; number <= large+small; number++ {
		m.write(m.project, reportName(number), endOf(number))
	}
	if isEnabled {
		h.enable(m)
	}
	turns := r.checkFinished(m.converse(h.command, firstRequest))
	var times []time.Duration
	for at := 1; at < len(turns); at++ {
		if counts(turns, at) {
			times = append(times, watch.asked[at].Sub(watch.answered[at-1]))
		}
	}
	return median(times)
}

// withLongWindow is the host with a model that is far from compacting at 150k tokens.
func (h pluginHost) withLongWindow() pluginHost {
	h.agent = h.at(1_000_000, strings.ReplaceAll(strings.Join(h.command, " "), "claude-haiku-4-5", "claude-opus-4-7"))
	return h
}

func TestSpeedOfThePlugins(t *testing.T) {
	if os.Getenv("CONDENSER_BENCH") == "" {
		t.Skip("run it with make bench-plugins")
	}
	const to150k = 23
	isAt150k := func(_ []llmtest.Request, at int) bool { return at > to150k }
	isCompacted := func(turns []llmtest.Request, at int) bool { return wasShortened(turns[at-1 : at+1]) }
	for _, h := range []pluginHost{haikuHost(), piHost(), opencodeHost()} {
		t.Run(h.name, func(t *testing.T) {
			alone, enabled := h.timeStarts(t)
			t.Logf("start: alone %s, with the plugin %s", alone, enabled)
			for _, isEnabled := range []bool{false, true} {
				t.Logf("with the plugin %t: a step at 150k %s, a step with a compaction %s", isEnabled,
					h.withLongWindow().timeSteps(t, isEnabled, to150k, 31, isAt150k), h.timeSteps(t, isEnabled, 80, 0, isCompacted))
			}
		})
	}
}
