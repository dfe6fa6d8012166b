package opencode_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "opencode.json", Agent: "opencode", Model: "gpt-5",
		Outline: "“Fix the parser” model tool model “Now the docs”",
		Usage:   []int{1}, Absent: []string{"SUMMARY", "step-start"},
	})
}
