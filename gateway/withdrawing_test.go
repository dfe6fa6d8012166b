package gateway_test

import (
	"strings"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

func TestWhatIsDroppedOrErasedStaysOutWhileTheAgentResendsIt(t *testing.T) {
	for _, method := range []string{"task/drop", "task/erase"} {
		t.Run(method, func(t *testing.T) {
			const model, words = "claude-opus-5-5", "Always deploy the quokka service on the port after the last."
			r := newRig(t, builtinOn, 40_000, llmtest.Config{BindThinking: true, Respond: thinking})
			c := converse(llm.Anthropic, instruction).say("assistant", "Reading.").say("user", words)
			c.stream, c.headers = false, []string{"X-Claude-Code-Session-Id", "one"}
			wantItOut := func() {
				t.Helper()
				if r.wantNoRejections(); strings.Contains(r.last().Text, "quokka") {
					t.Fatalf("it went up in %s", r.last().Text)
				}
			}
			for range 3 {
				c.thinkOn(t, r, model, 100)
			}
			params := r.onlyTask()
			params["handle"] = "m3"
			r.call(method, params)
			for range 3 {
				c.thinkOn(t, r, model, 100)
				wantItOut()
			}
			if branches := r.call("task/branches", params).Get("branches.#").Int(); branches > 0 {
				t.Errorf("it started %d branches", branches)
			}
			// The agent compacts, and keeps the human's words.
			c.upTo(0).say("user", ownSummary).say("assistant", "Understood.").say("user", words).say("assistant", "Yes.").say("user", "Go on.").send(t, r.url)
			r.wantTasks(1)
			wantItOut()
		})
	}
}
