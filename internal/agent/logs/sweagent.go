package logs

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

func (l *Log) readSWEAgent(document gjson.Result) {
	l.Agent, l.Format = "SWE-agent", wire.OpenAIChat
	if config := document.Get("replay_config").String(); chat.CheckNesting([]byte(config)) == nil {
		l.Model = gjson.Get(config, "agent.model.name").Str
	}
	started := false
	for _, entry := range document.Get("history").Array() {
		role, isDemo := entry.Get("role").Str, entry.Get("is_demo").Bool()
		switch {
		case role == "user" && isDemo:
			l.add(userText(agent.AsHost(words(entry))))
		case role == "user" && started: // nobody attends a run, so only the task is the human's
			l.add(userText(asOutput(words(entry))))
		default:
			l.add(chatMessage(entry))
		}
		started = started || role == "assistant" && !isDemo
	}
}

func (l *Log) readMiniSWEAgent(document gjson.Result) {
	l.Agent, l.Format = "mini-swe-agent", wire.OpenAIChat
	l.Model = document.Get("info.config.model.model_name").Str
	submission := document.Get("info.submission").Str
	complaint, _, _ := strings.Cut(chat.First(document, "info.config.agent.format_error_template", "info.config.model.format_error_template").Str, "{")
	complaint = strings.TrimSpace(complaint)
	for _, entry := range document.Get("messages").Array() {
		switch role, text := entry.Get("role").Str, words(entry); {
		case role == "exit" && isBlank(text):
		case role == "exit", role == "user" && text == submission && text != "":
			l.add(userText(asOutput(text)))
		case role == "user" && complaint != "" && strings.HasPrefix(text, complaint):
			l.add(userText(agent.AsHost(text)))
		case l.add(chatMessage(entry)):
			l.noteUsage(len(l.Messages)-1, entry.Get("extra.response.usage").Raw)
		}
	}
}

// chatMessage keeps what OpenAI's chat format has a field for.
func chatMessage(entry gjson.Result) string {
	fields := []string{`"role":` + chat.Quote(entry.Get("role").Str)}
	if content := entry.Get("content"); content.Exists() {
		fields = append(fields, `"content":`+content.Raw)
	}
	if id := chat.First(entry, "tool_call_id", "tool_call_ids.0"); id.Exists() {
		fields = append(fields, `"tool_call_id":`+id.Raw)
	}
	var calls []string
	for _, call := range entry.Get("tool_calls").Array() {
		calls = append(calls, only(call, "id", "type", "function"))
	}
	if len(calls) > 0 {
		fields = append(fields, `"tool_calls":`+list(calls))
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func words(entry gjson.Result) string {
	var texts []string
	for _, block := range blocksOf(entry.Get("content")) {
		texts = append(texts, block.Get("text").Str)
	}
	return strings.Join(texts, "\n")
}

func userText(text string) string { return `{"role":"user","content":` + chat.Quote(text) + `}` }

// asOutput returns text that reads as a tool's, by SWE-agent's own heading.
func asOutput(text string) string {
	if agent.ReadsAsHuman(text) {
		return "OBSERVATION:\n" + text
	}
	return text
}
