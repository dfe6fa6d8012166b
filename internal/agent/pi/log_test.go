package pi_test

import (
	"strings"
	"testing"

	"condenser/internal/agent/transcript"
	"condenser/internal/agenttest"
)

func TestLogIsReadWithItsFullHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "pi.jsonl", Agent: "pi", Model: "gpt-5",
		Outline: "“Fix the parser” model tool tool tool host “Now the docs” model",
		Usage:   []int{1}, Absent: []string{"SUMMARY", "ABANDONED", "PRIVATE", "|", "thinking"}, Rewound: "ABANDONED",
	})
}

func TestWhatOnlyServesPiOrThePluginIsNoPartOfTheHistory(t *testing.T) {
	agenttest.CheckLog(t, agenttest.Log{
		File: "pi-1.11.jsonl", Agent: "pi", Model: "claude-haiku-4-5",
		Outline: "“Fix the parser” model tool host model",
		Usage:   []int{1}, Absent: []string{"RECALLED", "AMENDED", "SUMMARY", "PRIVATE"},
	})
	log := agenttest.MustRead(t, agenttest.Fixture(t, "pi-1.11.jsonl"))
	if string(log.System) != `"You are a coding assistant.\n\n/project"` {
		t.Errorf("the system prompt is %s", log.System)
	}
}

func TestACompactionKeepsFromAnyEntry(t *testing.T) {
	// The ids are those of a reply, a system message, and the compaction itself, which keeps nothing.
	for firstKept, cut := range map[string]int{"6": 1, "9": 3, "13": 4} {
		text := strings.Replace(string(agenttest.Fixture(t, "pi-1.11.jsonl")), `"firstKeptEntryId":"9"`, `"firstKeptEntryId":"`+firstKept+`"`, 1)
		if got := agenttest.MustRead(t, []byte(text)).Compaction; *got != (transcript.Compaction{Summary: "SUMMARY", Cut: cut, Length: 4}) {
			t.Errorf("from %s, the compaction is %+v", firstKept, got)
		}
	}
}
