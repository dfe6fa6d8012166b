package copilot

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

var Logs = transcript.Logs{
	Name:    Profile.Name,
	Folders: []transcript.Folder{{Variable: "COPILOT_HOME", Usual: ".copilot", Patterns: []string{"session-state/*/events.jsonl"}}},
	Readers: []transcript.Reader{{Agent: Profile.Name, Format: "anthropic", Matches: isLogRecord, Records: readLog, Bill: readBill}},
}

func isLogRecord(record gjson.Result) bool {
	isEvent := slices.Contains([]string{"session.start", "user.message", "assistant.message"}, record.Get("type").Str)
	return isEvent && record.Get("data").IsObject()
}

// readLog reads Copilot CLI's events. Those of its sub-agents stand among them, and are left out.
func readLog(t *transcript.Transcript, records []gjson.Result) {
	ids := transcript.CallIDs{}
	var results []string
	addResults := func() {
		t.AddBlocks("user", results)
		results = nil
	}
	for _, record := range records {
		data := record.Get("data")
		if data.Get("parentToolCallId").Str != "" || record.Get("agentId").Str != "" {
			continue
		}
		t.NoteTime(record.Get("timestamp"))
		switch record.Get("type").Str {
		case "session.start":
			t.Folder = data.Get("context.cwd").Str
		case "system.message":
			t.System = transcript.RawOf(data.Get("content"))
		case "user.message":
			addResults()
			t.AddBlocks("user", transcript.AppendText(nil, userText(t, data)))
		case "system.notification":
			addResults()
			t.AddBlocks("user", transcript.AppendText(nil, t.AsHost(data.Get("content").Str)))
		case "assistant.message":
			addResults()
			blocks := transcript.AppendText(nil, data.Get("content").Str)
			for _, call := range data.Get("toolRequests").Array() {
				blocks = append(blocks, transcript.CallBlock(ids.ForCall(call.Get("toolCallId").Str), call.Get("name").Str, call.Get("arguments")))
			}
			t.AddBlocks("assistant", blocks)
			t.Model = cmp.Or(data.Get("model").Str, t.Model)
		case "tool.execution_complete":
			output := chat.First(data, "result.content", "error.message").String()
			results = append(results, transcript.ResultBlock(ids.ForResult(data.Get("toolCallId").Str), output, data.Get("success").Type == gjson.False))
		case "session.model_change":
			t.Model = cmp.Or(data.Get("newModel").Str, t.Model)
		}
	}
	addResults()
}

// userText marks what the host sent in the human's place, which names its source.
func userText(t *transcript.Transcript, message gjson.Result) string {
	if source := message.Get("source").Str; source != "" && source != "user" {
		return t.AsHost(message.Get("content").Str)
	}
	return message.Get("content").Str
}
