package gemini_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "gemini.jsonl", Agent: "Gemini CLI", Model: "gemini-3-flash",
		Outline: "“Fix the parser” model tool model “Now the docs”",
		Usage:   []int{1}, Absent: []string{"REWOUND", "NOTICE", "MASKED", "displayName"}, Rewound: "REWOUND",
	})
}
