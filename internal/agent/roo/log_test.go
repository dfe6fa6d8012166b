package roo_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "roo.json", Agent: "Roo Code or Cline", Model: "claude-sonnet-4-5",
		Outline: "“Fix the parser” model tool model “Now the docs”",
		Absent:  []string{"SUMMARY", "TRUNCATED", `"ts"`, "condenseParent", "reasoning"},
	})
}
