package pi_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "pi.jsonl", Agent: "pi", Model: "gpt-5",
		Outline: "“Fix the parser” model tool tool tool host “Now the docs” model",
		Usage:   []int{1}, Absent: []string{"SUMMARY", "ABANDONED", "PRIVATE", "|", "thinking"}, Rewound: "ABANDONED",
	})
}
