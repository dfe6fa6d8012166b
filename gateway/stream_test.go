package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"condenser/internal/llm"
)

func TestAnOverflowInAStreamIsMendedUntilOutputBegins(t *testing.T) {
	const (
		overflow = `{"error":{"code":"context_length_exceeded","message":"Your input exceeds the context window of this model."}}`
		unknown  = `{"type":"next.year","metadata":{"region":"eu"}}`
	)
	for api, c := range map[string]struct {
		greeting, output string
		silent           []string
	}{
		llm.Anthropic: {`{"type":"message_start"}`, `{"type":"content_block_start","index":0}`, []string{`{"type":"message_delta","delta":{}}`}},
		llm.Responses: {`{"type":"response.created"}`, `{"type":"response.hologram.delta","delta":"x"}`, []string{`{"type":"response.metadata"}`}},
		llm.OpenAIChat: {`{"choices":[{"delta":{"role":"assistant","tool_calls":[]}}]}`, `{"choices":[{"delta":{"hologram":"x"}}]}`,
			[]string{`{"choices":[],"prompt_filter_results":[{}]}`, `{"choices":[{"delta":{"content":""}}]}`}},
	} {
		opening := append([]string{unknown, c.greeting}, c.silent...)
		for name, first := range map[string][]string{"before output": nil, "after output": {c.output}, "after a split event": {`{"type":`}} {
			t.Run(api+" "+name, func(t *testing.T) {
				var requests atomic.Int32
				_, url := standIn(t, func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					rest := []string{c.output}
					if requests.Add(1) == 1 {
						rest = slices.Concat(first, []string{overflow})
					}
					w.Header().Set("Content-Type", "text/event-stream")
					fmt.Fprintf(w, "data: %s\n\ndata: %s\n\n", strings.Join(opening, "\n\ndata: "), strings.Join(rest, "\n\ndata: "))
				})
				got := converse(api, instruction).workMany("a", 30).send(t, url).body
				mended := strings.Contains(got, c.output) && !strings.Contains(got, overflow)
				if mended != (first == nil) || strings.Count(got, c.greeting) != 1 || strings.Count(got, unknown) != int(requests.Load()) {
					t.Errorf("after %d requests the client got:\n%s", requests.Load(), got)
				}
			})
		}
	}
}
