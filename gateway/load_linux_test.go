package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"condenser/internal/llm"
)

// cpu is the processor time that the sidecar has used, which other load on the machine hardly changes.
func (e *editor) cpu() time.Duration {
	const tick = 10 * time.Millisecond
	_, stat, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", e.Process.Pid)))), ") ")
	fields := strings.Fields(stat)
	return time.Duration(must(strconv.Atoi(fields[11]))+must(strconv.Atoi(fields[12]))) * tick
}

// BenchmarkAgents gives each of several agents, with 50k tokens of history, a turn in each round.
func BenchmarkAgents(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { must(io.Copy(io.Discard, r.Body)) }))
	defer server.Close()
	for _, count := range []int{8, 16} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			e := openEditor(b, b.TempDir(), builtinOn)
			url := e.connect(server.URL, 1_000_000)
			var agents []*conversation
			for i := range count {
				agents = append(agents, converse(llm.Anthropic, fmt.Sprint("Task ", i)).workMany(fmt.Sprint("a", i, "-"), 80))
				agents[i].send(b, url)
			}
			before := e.cpu()
			for b.Loop() {
				for i, agent := range agents {
					agent.play(b, url, fmt.Sprint("b", i, "-", len(agent.messages)), 1)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric((e.cpu()-before).Seconds()*1000/float64(b.N*count), "cpu-ms/turn")
		})
	}
}

// BenchmarkIdle leaves a sidecar beside 2,000 tasks.
func BenchmarkIdle(b *testing.B) {
	e := openEditor(b, b.TempDir(), nil)
	e.call("task/open", object{"taskId": "a", "format": "pi"})
	e.Stop()
	path := must(filepath.Glob(filepath.Join(e.DataDir, "tasks", "*.db")))[0]
	task := must(os.ReadFile(path))
	for i := range 1999 {
		if err := os.WriteFile(fmt.Sprint(path, i, ".db"), task, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	time.Sleep(3 * time.Second)
	e = openEditor(b, e.DataDir, nil)
	time.Sleep(10 * time.Second)
	before, began := e.cpu(), time.Now()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(e.cpu()-before).Seconds()/time.Since(began).Seconds(), "%-of-a-core")
}
