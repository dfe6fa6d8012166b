package gateway_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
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
