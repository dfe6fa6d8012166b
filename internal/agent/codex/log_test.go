package codex_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "codex.jsonl", Agent: "Codex", Model: "gpt-5",
		Outline: "host “Fix the parser” model model tool model “Now the docs” model",
		Usage:   []int{3}, Absent: []string{"SUMMARY", "ROLLED BACK", "ghost"}, Rewound: "ROLLED BACK",
	})
}
