package wire

import (
	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// This file writes the message that stands where the user has taken one out. It is built anew, and not edited,
// so that a field which we don't know can't carry anything over.

// StandIn returns a message with a note in the place of all that m says. It keeps the role, and what pairs calls with results.
func (f Format) StandIn(m *chat.Message, note string) *chat.Message {
	return f.build(f.dialect().standIn(m, gjson.Parse(validJSON(m)), note))
}

// only returns an object with no fields but the named ones.
func only(object gjson.Result, names ...string) string {
	kept := "{}"
	for _, name := range names {
		if value := object.Get(name); value.Exists() {
			kept = set(kept, name, value.Raw)
		}
	}
	return kept
}

func (anthropic) standIn(_ *chat.Message, value gjson.Result, note string) string {
	var results, calls []string
	for _, block := range value.Get("content").Array() {
		switch typeOf(block) {
		case "tool_result":
			results = append(results, set(only(block, "type", "tool_use_id", "is_error", "status"), "content", chat.Quote(note)))
		case "tool_use":
			calls = append(calls, set(only(block, "type", "id", "name"), "input", "{}"))
		}
	}
	if results == nil {
		results = []string{textBlock(note)}
	}
	return set(only(value, "role", "clear_at"), "content", list(append(results, calls...)))
}

func (openAIChat) standIn(m *chat.Message, value gjson.Result, note string) string {
	message := set(only(value, "role", "name", "tool_call_id"), "content", chat.Quote(note))
	for _, call := range m.Paired(chat.Call) {
		message = set(message, "tool_calls.-1", `{"id":`+chat.Quote(call.ID)+`,"type":"function","function":{"name":`+chat.Quote(call.Tool)+`,"arguments":"{}"}}`)
	}
	return message
}

// emptyItems holds, by kind, the least that a Responses call or output must have.
var emptyItems = map[string][2]string{
	"function_call":        {"arguments", `"{}"`},
	"custom_tool_call":     {"input", `""`},
	"local_shell_call":     {"action", `{"type":"exec","command":[],"env":{}}`},
	"shell_call":           {"action", `{"commands":[]}`},
	"apply_patch_call":     {"operation", `{"type":"update_file","path":"","diff":""}`},
	"computer_call":        {"action", `{"type":"wait"}`},
	"computer_call_output": {"output", `{"type":"computer_screenshot"}`},
	"reasoning":            {"summary", `[]`},
}

func (r responses) standIn(m *chat.Message, item gjson.Result, note string) string {
	kind, frame := typeOf(item), only(item, "type", "call_id", "name", "status")
	if empty, found := emptyItems[kind]; found {
		return set(frame, empty[0], empty[1])
	}
	switch {
	case kind == "shell_call_output":
		return set(frame, "output", `[{"stdout":`+chat.Quote(note)+`,"stderr":"","outcome":`+only(item.Get("output.0.outcome"), "type", "exit_code")+`}]`)
	case m.Role == chat.ToolRole && isClientOutput(kind):
		return set(only(item, "type", "id", "call_id", "status"), "output", chat.Quote(note))
	case m.Role == chat.Assistant:
		return `{"type":"message","role":"assistant","content":[{"type":"output_text","text":` + chat.Quote(note) + `}]}`
	case m.Role == chat.System:
		return set(r.userText(note), "role", `"developer"`)
	}
	return r.userText(note)
}

// unsignedCall is what Google documents for a call that has lost its thought signature.
const unsignedCall = `"skip_thought_signature_validator"`

func (gemini) standIn(_ *chat.Message, content gjson.Result, note string) string {
	var responses, calls []string
	for _, part := range content.Get("parts").Array() {
		if response := field(part, "functionResponse"); response.Exists() {
			responses = append(responses, `{"functionResponse":`+set(only(response, "id", "name"), "response.note", chat.Quote(note))+`}`)
		}
		if call := field(part, "functionCall"); call.Exists() {
			calls = append(calls, `{"functionCall":`+set(only(call, "id", "name"), "args", "{}")+`}`)
			if field(part, "thoughtSignature").Exists() {
				calls[len(calls)-1] = set(calls[len(calls)-1], "thoughtSignature", unsignedCall)
			}
		}
	}
	if responses == nil {
		responses = []string{textPart(note)}
	}
	return set(only(content, "role"), "parts", list(append(responses, calls...)))
}

func (p pi) standIn(m *chat.Message, value gjson.Result, note string) string {
	if m.Role == chat.User {
		return p.userText(note)
	}
	blocks := []string{textBlock(note)}
	for _, call := range m.Paired(chat.Call) {
		blocks = append(blocks, `{"type":"toolCall","id":`+chat.Quote(call.ID)+`,"name":`+chat.Quote(call.Tool)+`,"arguments":{}}`)
	}
	return set(only(value, "role", "toolCallId", "toolName", "isError", "api", "provider", "model", "usage", "stopReason", "timestamp"), "content", list(blocks))
}
