package gateway_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"condenser/internal/llm"
	"condenser/internal/wire"
)

// BenchmarkFirstByte times one more turn of a task whose requests hold 150k tokens or a little more,
// through the built binary and straight to the server, beside a JSON decode and encode of the same body.
func BenchmarkFirstByte(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, "data: {\"type\":\"message_start\",\"message\":{\"usage\":{\"input_tokens\":%d}}}\n\n", size/4)
	}))
	defer server.Close()
	firstByte := func(url, body string) time.Duration {
		start := time.Now()
		reply, err := client.Do(newPost(url+"/messages", body))
		if err != nil {
			b.Fatal(err)
		}
		defer reply.Body.Close()
		must(reply.Body.Read(make([]byte, 1)))
		took := time.Since(start)
		must(io.Copy(io.Discard, reply.Body))
		return took
	}
	for _, state := range []string{"untouched", "condensed"} {
		b.Run(state, func(b *testing.B) {
			e := openEditor(b, b.TempDir(), builtinOn)
			url, c := e.connect(server.URL, 1_000_000), converse(llm.Anthropic, instruction)
			for size := 0; size < 150_000; {
				c.work(fmt.Sprint("a", len(c.messages)))
				size += must(wire.Anthropic.Parse([]byte(c.messages[len(c.messages)-1]))).Tokens()
			}
			c.send(b, url)
			if state == "condensed" {
				e.call("context/condense", e.onlyTask())
			}
			var added, baseline []time.Duration
			for b.Loop() {
				body := c.work(fmt.Sprint("b", len(c.messages))).body()
				added = append(added, firstByte(url, body)-firstByte(server.URL, body))

				var decoded any
				raw, start := []byte(body), time.Now()
				if err := json.Unmarshal(raw, &decoded); err != nil {
					b.Fatal(err)
				}
				must(json.Marshal(decoded))
				baseline = append(baseline, time.Since(start))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMillis(added), "ms-added")
			b.ReportMetric(medianMillis(baseline), "ms-json")
			b.ReportMetric(medianMillis(added)/medianMillis(baseline), "times-json")
		})
	}
}

func medianMillis(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// cpuOf is the processor time that a running process has used. Only Linux tells it so finely.
func cpuOf(b *testing.B, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		b.Skip("no /proc")
	}
	for _, thread := range threads {
		var used time.Duration
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &used)
		total += used
	}
	return total
}

func drainingServer(b *testing.B) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, `{"content":[],"usage":{"input_tokens":%d}}`, min(size/4, 100_000))
	}))
	b.Cleanup(server.Close)
	return server
}

// BenchmarkLongHistory is the gateway's processor time for one more turn of a task that resends 3M tokens,
// beside one pass of SHA-256 over the same body.
func BenchmarkLongHistory(b *testing.B) {
	gateway, url := standalone(b, b.TempDir(), "--upstream", drainingServer(b).URL, "--window", "200k", "--condense")
	c := converse(llm.Anthropic, instruction)
	c.stream = false
	for size := 0; size < 3_000_000; {
		c.work(fmt.Sprint("a", len(c.messages)))
		size += must(wire.Anthropic.Parse([]byte(c.messages[len(c.messages)-1]))).Tokens()
	}
	c.play(b, url, "b", 3)
	var used, hashing []time.Duration
	for b.Loop() {
		before := cpuOf(b, gateway.Process.Pid)
		c.work(fmt.Sprint("c", len(c.messages))).send(b, url)
		used = append(used, cpuOf(b, gateway.Process.Pid)-before)

		body, start := []byte(c.body()), time.Now()
		sha256.Sum256(body)
		hashing = append(hashing, time.Since(start))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMillis(used), "ms-cpu")
	b.ReportMetric(medianMillis(hashing), "ms-sha256")
}

// BenchmarkLargestBody is the gateway's peak memory, over the body's size, for a history of 500 MB of pictures:
// when all of it is new, and when it is resent and condensed again.
func BenchmarkLargestBody(b *testing.B) {
	for b.Loop() {
		gateway, url := standalone(b, b.TempDir(), "--upstream", drainingServer(b).URL, "--window", "64k", "--condense")
		c := converse(llm.Anthropic, instruction)
		c.stream = false
		for shot := range 125 {
			source := object{"type": "base64", "media_type": "image/png", "data": fmt.Sprintf("%04d", shot) + strings.Repeat("AAAA", 1<<20)}
			c.say("assistant", "Next?").add(object{"role": "user", "content": []object{{"type": "image", "source": source}}})
		}
		c.send(b, url)
		c.workMany("a", 150).send(b, url)
		c.work("b").send(b, url)
		status := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", gateway.Process.Pid))))
		var peakKB float64
		_, _ = fmt.Sscan(status[strings.Index(status, "VmHWM:")+len("VmHWM:"):], &peakKB)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(peakKB*1024/float64(len(c.body())), "times-body")
	}
}
