package summary_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/session/summary"
)

func TestReasoningThatUsedUpTheCapGetsALargerOne(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Respond: func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Thinking: strings.Repeat("so ", 12_000), Text: llmtest.DefaultText}
	}})
	text, spent, err := write(t.Context(), summary.Model{Client: llm.NewClient(server.Endpoint(llm.OpenAIChat))}, steps(t, 4))
	if err != nil || !strings.HasPrefix(text, llmtest.DefaultText) || spent.Count != 3 {
		t.Errorf("after %d calls: %q, %v", spent.Count, text, err)
	}
}

func TestAReasoningModelIsAskedForLittleOfItUnlessItsServerObjects(t *testing.T) {
	for _, c := range []struct{ api, model, field string }{
		{llm.Anthropic, "claude-opus-5-6", "output_config.effort"},
		{llm.OpenAIChat, "gpt-6.3-sol", "reasoning_effort"},
		{llm.Responses, "gpt-6.3-sol", "reasoning.effort"},
	} {
		server := llmtest.New(t, llmtest.Config{})
		server.Script(llmtest.Reply{Status: http.StatusBadRequest, Body: "Unknown parameter: " + c.field})
		endpoint := server.Endpoint(c.api)
		endpoint.Model = c.model
		_, _, err := write(t.Context(), summary.Model{Client: llm.NewClient(endpoint)}, steps(t, 4))
		if err != nil || gjson.GetBytes(server.Wait(1).Body, c.field).Str != "low" || gjson.GetBytes(server.Wait(2).Body, c.field).Exists() {
			t.Errorf("%s: %v, after %s", c.api, err, server.Wait(1).Body)
		}
	}
}
