package cline_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "cline.json", Agent: "message list", Model: "",
		Outline: "“Fix the parser” model tool model “Now the docs”",
	})
}

func TestAClineSessionsOwnBlocksBecomeAnthropics(t *testing.T) {
	log := agenttest.MustRead(t, agenttest.Fixture(t, "cline.messages.json"))
	body := log.Body(log.Messages)
	if log.Agent != "Cline" || strings.Count(agenttest.Outline(t, log), "“") != 2 || strings.Contains(agenttest.Outline(t, log), "Commas") {
		t.Fatalf("%s gave %s", log.Agent, agenttest.Outline(t, log))
	}
	for path, want := range map[string]string{
		"model":                               "claude-sonnet-4-5",
		"system":                              "You write code.",
		"messages.0.content.1.text":           "Commas break it.",
		"messages.2.content.0.content.0.text": "FAIL TestCommas",
		"messages.2.content.0.is_error":       "true",
		"messages.4.content.1.source":         `{"type":"base64","media_type":"image/png","data":"AAAA"}`,
	} {
		if got := gjson.GetBytes(body, path).String(); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %q in it", path, got, want)
		}
	}
}
