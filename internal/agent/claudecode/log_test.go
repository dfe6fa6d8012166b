package claudecode_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "claude-code.jsonl", Agent: "Claude Code", Model: "claude-sonnet-4-5",
		Outline: "“Fix the parser” host model tool “and keep the API” model host “Now the docs” model",
		Usage:   []int{2, 5}, Absent: []string{"SUMMARY", "SUBAGENT", "API Error", "usage"},
	})
}
