package wire

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
)

// A converter is a dialect that no provider takes.
type converter interface {
	toAnthropic(messages []json.RawMessage) []json.RawMessage
}

// ForProvider returns messages in a format that a provider takes, which is f itself for most.
func (f Format) ForProvider(messages []json.RawMessage) (Format, []json.RawMessage) {
	if dialect, converts := f.dialect().(converter); converts {
		return Anthropic, dialect.toAnthropic(messages)
	}
	return f, messages
}

// HeadOf reads from a saved body in any format what NewBody takes. What the body lacks is empty.
func HeadOf(body gjson.Result) (model string, system, tools json.RawMessage) {
	system = transcript.RawOf(chat.First(body, "system", "instructions", "systemPrompt", "systemInstruction"))
	return chat.First(body, "model.id", "model").Str, system, transcript.RawOf(chat.First(body, "tools", "functions"))
}

// MaxOutputOf is such a body's cap on the reply, or 0.
func MaxOutputOf(body gjson.Result) int {
	return max(0, int(chat.First(body, "max_tokens", "max_completion_tokens", "max_output_tokens").Int()))
}

// NewBody makes a request body with no history. It leaves out what is empty.
func (f Format) NewBody(model string, system, tools json.RawMessage) []byte {
	body := "{}"
	if model != "" {
		body = set(body, "model", chat.Quote(model))
	}
	if len(system) > 0 {
		body = set(body, f.dialect().traits().systemField, string(system))
	}
	if len(tools) > 0 {
		body = set(body, "tools", string(tools))
	}
	return []byte(body)
}

// SetHistory returns a body, which must be a JSON object, with the given history.
func (f Format) SetHistory(body []byte, messages []json.RawMessage) []byte {
	return chat.ValidText([]byte(set(string(body), f.HistoryField(), string(appendList(nil, messages)))))
}
