package logs

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

func isCopilotRecord(record gjson.Result) bool {
	isEvent := slices.Contains([]string{"session.start", "user.message", "assistant.message"}, record.Get("type").Str)
	return isEvent && record.Get("data").IsObject()
}

// readCopilot reads Copilot CLI's events. Those of its sub-agents stand among them, and are left out.
func (l *Log) readCopilot(records []gjson.Result) {
	l.Agent, l.Format = "Copilot CLI", wire.Anthropic
	ids := callIDs{}
	var results []string
	addResults := func() {
		l.addBlocks("user", results)
		results = nil
	}
	for _, record := range records {
		data := record.Get("data")
		if data.Get("parentToolCallId").Str != "" || record.Get("agentId").Str != "" {
			continue
		}
		switch record.Get("type").Str {
		case "system.message":
			l.System = rawOf(data.Get("content"))
		case "user.message":
			addResults()
			l.addBlocks("user", appendText(nil, copilotWords(data)))
		case "system.notification":
			addResults()
			l.addBlocks("user", appendText(nil, agent.AsHost(data.Get("content").Str)))
		case "assistant.message":
			addResults()
			blocks := appendText(nil, data.Get("content").Str)
			for _, call := range data.Get("toolRequests").Array() {
				blocks = append(blocks, callBlock(ids.unique(call.Get("toolCallId").Str), call.Get("name").Str, call.Get("arguments")))
			}
			l.addBlocks("assistant", blocks)
			l.Model = cmp.Or(data.Get("model").Str, l.Model)
		case "tool.execution_complete":
			output := chat.First(data, "result.content", "error.message").String()
			results = append(results, resultBlock(ids.latest(data.Get("toolCallId").Str), output, data.Get("success").Type == gjson.False))
		case "session.model_change":
			l.Model = cmp.Or(data.Get("newModel").Str, l.Model)
		}
	}
	addResults()
}

// copilotWords marks what the host sent in the human's place, which names its source.
func copilotWords(message gjson.Result) string {
	if source := message.Get("source").Str; source != "" && source != "user" {
		return agent.AsHost(message.Get("content").Str)
	}
	return message.Get("content").Str
}
