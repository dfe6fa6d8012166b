package sweagent

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

var Logs = transcript.Logs{
	Name: Profile.Name, Described: "SWE-agent and mini-swe-agent",
	Readers: []transcript.Reader{
		{Agent: Profile.Name, Format: "openai-chat", Matches: isTrajectory, Document: readTrajectory, Bill: readBill},
		{Agent: "mini-swe-agent", Format: "openai-chat", Matches: isMiniTrajectory, Document: readMiniTrajectory, Bill: readMiniBill, NeedsHistory: true},
	},
}

func isTrajectory(document gjson.Result) bool {
	return document.Get("history").IsArray() && document.Get("trajectory").Exists()
}

func modelOf(trajectory gjson.Result) string {
	if config := trajectory.Get("replay_config").String(); chat.CheckNesting([]byte(config)) == nil {
		return gjson.Get(config, "agent.model.name").Str
	}
	return ""
}

func readTrajectory(t *transcript.Transcript, document gjson.Result) {
	t.Model = modelOf(document)
	started := false
	for _, entry := range document.Get("history").Array() {
		role, isDemo := entry.Get("role").Str, entry.Get("is_demo").Bool()
		switch {
		case role == "user" && isDemo:
			t.Add(userText(t.AsHost(textOf(entry))))
		case role == "user" && started: // nobody attends a run, so only the task is the human's
			t.Add(userText(asOutput(t, textOf(entry))))
		default:
			t.Add(chatMessage(entry))
		}
		started = started || role == "assistant" && !isDemo
	}
}

func isMiniTrajectory(document gjson.Result) bool {
	return chat.First(document, "trajectory_format", "info.exit_status").Exists()
}

func readMiniTrajectory(t *transcript.Transcript, document gjson.Result) {
	t.Model = document.Get("info.config.model.model_name").Str
	submission := document.Get("info.submission").Str
	complaint, _, _ := strings.Cut(chat.First(document, "info.config.agent.format_error_template", "info.config.model.format_error_template").Str, "{")
	complaint = strings.TrimSpace(complaint)
	for _, entry := range document.Get("messages").Array() {
		switch role, text := entry.Get("role").Str, textOf(entry); {
		case role == "exit" && transcript.IsBlank(text):
		case role == "exit", role == "user" && text == submission && text != "":
			t.Add(userText(asOutput(t, text)))
		case role == "user" && complaint != "" && strings.HasPrefix(text, complaint):
			t.Add(userText(t.AsHost(text)))
		case t.Add(chatMessage(entry)):
			t.NoteUsage(len(t.Messages)-1, entry.Get("extra.response.usage").Raw)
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
		calls = append(calls, transcript.PickFields(call, "id", "type", "function"))
	}
	if len(calls) > 0 {
		fields = append(fields, `"tool_calls":`+transcript.List(calls))
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func textOf(entry gjson.Result) string {
	var texts []string
	for _, block := range transcript.BlocksOf(entry.Get("content")) {
		texts = append(texts, block.Get("text").Str)
	}
	return strings.Join(texts, "\n")
}

func userText(text string) string { return `{"role":"user","content":` + chat.Quote(text) + `}` }

// asOutput returns text that reads as a tool's, by SWE-agent's own heading.
func asOutput(t *transcript.Transcript, text string) string {
	if readsAsHuman := t.AsHost(text) != text; readsAsHuman {
		return "OBSERVATION:\n" + text
	}
	return text
}
