package wire

import (
	"encoding/json"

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
