package gateway_test

import (
	"strings"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

// Each history is far under the gateway's window, and the summary never comes.
func TestAKnownAgentIsCondensedBeforeItsOwnLimit(t *testing.T) {
	for _, c := range []struct {
		name, userAgent, system, betas string
		isCondensed                    bool
	}{
		{"Claude Code", "claude-cli/2.1.358", "You are Claude Code.", "", true},
		{"Claude Code with the long window", "claude-cli/2.1.358", "You are Claude Code.", "context-1m-2025-08-07", false},
		{"Roo Code", "Anthropic/JS 0.37.0", "Current Workspace Directory: /project", "", true},
		{"a stranger", "Anthropic/JS 0.37.0", "You are a coding agent.", "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			stallSummaries := func(request llmtest.Request) llmtest.Reply {
				if len(request.Tools) == 0 {
					return llmtest.Reply{Stall: make(chan struct{})}
				}
				return llmtest.Reply{Text: llmtest.DefaultText}
			}
			r := newRig(t, object{"autoCondenseContext": true}, 1_000_000, llmtest.Config{Respond: stallSummaries})
			talk := converse(llm.Anthropic, instruction).workMany("a", 300)
			talk.system = c.system
			body := strings.Replace(talk.body(), "test-model", "claude-sonnet-4-6", 1)
			post(r.url+paths[llm.Anthropic], body, "User-Agent", c.userAgent, "Anthropic-Beta", c.betas)
			var turn llmtest.Request
			for _, request := range r.provider.Requests() {
				if len(request.Tools) > 0 {
					turn = request
				}
			}
			if !strings.Contains(turn.Text, instruction) || strings.Contains(turn.Text, "<condensed_history") != c.isCondensed {
				t.Errorf("%d tokens went up, starting with %.100s", turn.Tokens, turn.Text)
			}
		})
	}
}
