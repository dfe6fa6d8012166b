package copilot_test

import (
	"fmt"
	"strings"
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "copilot.jsonl", Agent: "Copilot CLI", Model: "gpt-5",
		Outline: "“Fix the parser” model tool model “Now the docs”",
		Absent:  []string{"SUBAGENT", "CLOCK"},
	})
}

func TestAFailureWithNoOutputStaysAFailure(t *testing.T) {
	text := agenttest.Fixture(t, "copilot.jsonl")
	log := agenttest.MustRead(t, []byte(strings.Replace(string(text), "It timed out.", "", 1)))
	if all := fmt.Sprintf("%s", log.Messages); !strings.Contains(all, `no output.]","is_error":true`) {
		t.Errorf("the messages are %s", all)
	}
}
