package codex_test

import (
	"fmt"
	"testing"

	"condenser/internal/agent/logs"
	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "codex.jsonl", Agent: "Codex", Model: "gpt-5",
		Outline: "host “Fix the parser” model model tool model “Now the docs” model",
		Usage:   []int{3}, Absent: []string{"SUMMARY", "ROLLED BACK", "ghost"}, Rewound: "ROLLED BACK",
	})
}

func TestEncryptedCompactionsAreToldApart(t *testing.T) {
	text, summaries := "", map[string]bool{}
	for minute := range 2 {
		text += fmt.Sprintf(`{"type": "response_item", "payload": {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Go on."}]}}
{"timestamp": "2026-05-01T10:0%d:00Z", "type": "compacted", "payload": {"message": ""}}
`, minute)
		log, err := logs.Read([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		summaries[log.Compaction.Summary] = true
	}
	if len(summaries) != 2 {
		t.Errorf("the summaries are %v", summaries)
	}
}
