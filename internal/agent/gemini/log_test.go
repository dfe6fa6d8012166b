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

func TestACallWithNoResultAddsNoMessage(t *testing.T) {
	log := agenttest.MustRead(t, []byte(`{"sessionId":"s","projectHash":"p"}
{"id":"1","type":"user","content":"Fix the parser"}
{"id":"2","type":"gemini","content":"","toolCalls":[{"id":"a","name":"read_file","args":{},"status":"cancelled","result":null}]}
{"id":"3","type":"user","content":"Go on"}`))
	if got := agenttest.Outline(t, log); got != "“Fix the parser” model “Go on”" {
		t.Errorf("the history is %s: %s", got, log.Messages)
	}
}
