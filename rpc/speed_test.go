//go:build unix

package rpc_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
	"condenser/rpc/rpctest"
	"condenser/session/archive"
	"condenser/session/report"
)

func milliseconds(fn func()) float64 {
	began := time.Now()
	fn()
	return time.Since(began).Seconds() * 1000
}

// unread takes a result without decoding it, so that the client's own work isn't measured.
func (a *agent) unread(method string, params object) {
	check(a.t, a.Try(method, a.params(params), nil))
}

// largeTask fills a task with that many tokens, condensing on the way, and leaves 150k in its context.
func largeTask(b *testing.B, tokens int) *agent {
	a := open(b, start(b, on), wire.Anthropic, 200_000)
	for stored := 0; stored < tokens; {
		before := a.status().Tokens
		stored += a.grow(min(160_000, before+tokens-stored), 1000).Tokens - before
		a.condense()
	}
	a.grow(150_000, 1000)
	return a
}

func peakMegabytes(a *agent) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", a.Process.Pid))
	if match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); match != nil {
		return float64(must(strconv.Atoi(string(match[1])))) / 1024
	}
	return 0
}

func BenchmarkTurnAt150k(b *testing.B) {
	for _, archived := range []int{0, 250_000, 2_500_000} {
		b.Run("archived="+report.Short(archived), func(b *testing.B) {
			a := largeTask(b, archived)
			body := encode(a.prepare().Messages)
			scratch := must(os.Create(filepath.Join(a.DataDir, "scratch")))
			defer scratch.Close()
			var turn, coding, syncing float64
			for b.Loop() {
				messages := a.exchange(10)
				turn += milliseconds(func() {
					a.unread("task/append", object{"messages": messages})
					a.unread("context/prepare", nil)
				})
				coding += milliseconds(func() {
					var decoded any
					check(b, json.Unmarshal(body, &decoded))
					encode(decoded)
				})
				syncing += milliseconds(func() {
					must(scratch.Write(messages[0]))
					check(b, scratch.Sync())
				})
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(turn/float64(b.N), "turn-ms")
			b.ReportMetric((3*coding+syncing)/float64(b.N), "allowed-ms")
			b.ReportMetric(peakMegabytes(a), "peak-MB")
		})
	}
}

func BenchmarkCondenseAndSearch(b *testing.B) {
	for _, archived := range []int{250_000, 2_500_000} {
		b.Run("archived="+report.Short(archived), func(b *testing.B) {
			a := largeTask(b, archived)
			var condensing, searching float64
			for b.Loop() {
				condensing += milliseconds(func() { a.condense() })
				a.do("context/undo", nil)
				searching += milliseconds(func() { a.unread("task/search", object{"query": "output of step17"}) })
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(condensing/float64(b.N), "condense-ms")
			b.ReportMetric(searching/float64(b.N), "search-ms")
			b.ReportMetric(peakMegabytes(a), "peak-MB")
		})
	}
}

func BenchmarkStart(b *testing.B) {
	rpctest.Binary(b)
	var initializing, counting float64
	for b.Loop() {
		var s *rpctest.Sidecar
		initializing += milliseconds(func() { s = start(b, nil) })
		counting += milliseconds(func() { open(b, s, wire.Pi, 10_000).add(dialect(wire.Pi).user("Hello.")) })
		s.Stop()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(initializing/float64(b.N), "spawn-and-initialize-ms")
	b.ReportMetric(counting/float64(b.N), "then-first-count-ms")
}

// BenchmarkCrossingTurn times the turn that crosses 160k, for an agent that takes 400 ms a turn and a summary that takes 3 s.
func BenchmarkCrossingTurn(b *testing.B) {
	const summaryTakes = 3 * time.Second
	var waited float64
	for b.Loop() {
		a, model := withModel(b, 200_000, object{"contextWindow": 200_000})
		model.Script(llmtest.Reply{Text: llmtest.DefaultText, Delay: summaryTakes})
		a.grow(138_000, 1000)
		for len(a.condensations()) == 0 {
			time.Sleep(400 * time.Millisecond)
			messages := a.exchange(2000)
			took := milliseconds(func() {
				a.unread("task/append", object{"messages": messages})
				a.unread("context/prepare", nil)
			})
			if len(a.condensations()) > 0 {
				waited += took
			}
		}
		equal(b, "method", a.condensations()[0].Method, archive.MethodModel)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(waited/float64(b.N), "turn-ms")
	b.ReportMetric(100*waited/float64(b.N)/float64(summaryTakes.Milliseconds()), "%-of-summary")
}

// BenchmarkOutline times what the task page asks for at each turn, beside the outline that has no rows.
func BenchmarkOutline(b *testing.B) {
	a := open(b, start(b, nil), wire.Anthropic, 10_000_000)
	var history []raw
	for len(history) < 5000 {
		history = append(history, a.exchange(300)...)
	}
	a.add(history...)
	var plain, readable float64
	for b.Loop() {
		plain += milliseconds(func() { a.unread("task/outline", nil) })
		readable += milliseconds(func() { a.unread("task/outline", object{"readable": true}) })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(plain/float64(b.N), "plain-ms")
	b.ReportMetric(readable/float64(b.N), "readable-ms")
}
