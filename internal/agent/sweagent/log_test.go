package sweagent_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "swe-agent.traj", Agent: "SWE-agent", Model: "gpt-4o",
		Outline: "host “Fix the parser” model tool model tool",
		Absent:  []string{"tool_call_ids", "message_type"},
	})
	agenttest.CheckLog(t, agenttest.Log{
		File: "mini.traj.json", Agent: "mini-swe-agent", Model: "gpt-4o",
		Outline: "host “Fix the parser” model host model tool model tool",
		Usage:   []int{2}, Absent: []string{"extra"},
	})
}
