package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

func (l *Log) read(records []gjson.Result) error {
	if len(records) == 1 && records[0].IsArray() {
		records = records[0].Array()
		if len(records) == 0 {
			return ErrEmpty
		}
	} else if len(records) == 1 && chat.First(records[0], "messages", "input", "history").Exists() {
		return l.readDocument(records[0])
	}
	switch has := func(is func(gjson.Result) bool) bool { return slices.ContainsFunc(records, is) }; {
	case has(isCodexRecord):
		l.readCodex(records)
	case has(isPiRecord):
		l.readPi(records)
	case has(isClaudeCodeRecord):
		l.readClaudeCode(records)
	case has(isRooMessage):
		l.readRoo(records)
	case has(isMessage):
		l.Agent, l.Format = "message list", cmp.Or(formatOfMessages(records), wire.Anthropic)
		return l.setMessages(slices.DeleteFunc(records, isOldCodexState))
	default:
		return ErrUnknown
	}
	return nil
}

func (l *Log) readDocument(document gjson.Result) error {
	messages := document.Get("messages")
	switch format := wire.Format(document.Get("format").Str); {
	case document.Get("history").IsArray() && document.Get("trajectory").Exists():
		l.readSWEAgent(document)
	case !messages.IsArray() && !document.Get("input").Exists():
		return ErrUnknown
	case chat.First(document, "trajectory_format", "info.exit_status").Exists():
		l.readMiniSWEAgent(document)
	case document.Get("sessionId").Exists() && document.Get("updated_at").Exists():
		l.readRoo(messages.Array())
		l.Agent, l.System = "Cline", rawOf(document.Get("system_prompt"))
	case format.Check() == nil:
		l.readHead(document)
		l.Agent, l.Format, l.Title = "Condenser export", format, document.Get("title").Str
		return l.setMessages(messages.Array())
	default:
		return l.readRequest(document)
	}
	return nil
}

func (l *Log) readHead(document gjson.Result) {
	l.Model = chat.First(document, "model.id", "model").Str
	l.System = rawOf(chat.First(document, "system", "instructions", "systemPrompt"))
	l.Tools = rawOf(chat.First(document, "tools", "functions"))
}

func (l *Log) readRequest(body gjson.Result) error {
	l.readHead(body)
	l.Agent, l.request = "request body", []byte(body.Raw)
	l.MaxOutputTokens = max(0, int(chat.First(body, "max_tokens", "max_completion_tokens", "max_output_tokens").Int()))
	if messages := body.Get("messages"); messages.IsArray() {
		// Some chat clients write parts as Responses does, but the field's name settles it.
		if l.Format = formatOfMessages(messages.Array()); l.Format == wire.Responses {
			l.Format = wire.OpenAIChat
		}
		l.Format = cmp.Or(l.Format, formatOfHead(body))
		return l.setMessages(messages.Array())
	}
	l.Format = wire.Responses
	input := body.Get("input")
	if input.Type == gjson.String {
		input = gjson.Parse(`[{"role":"user","content":` + input.Raw + `}]`)
	}
	return l.setMessages(input.Array())
}

// setMessages takes messages that claim to be in a wire format, so a bad one is an error.
func (l *Log) setMessages(messages []gjson.Result) error {
	for _, message := range messages {
		l.Messages = append(l.Messages, []byte(message.Raw))
	}
	_, err := l.Format.ParseAll(l.Messages)
	return err
}

func isMessage(record gjson.Result) bool {
	return record.Get("role").Type == gjson.String || isResponsesItem(record.Get("type").Str)
}

func isResponsesItem(kind string) bool {
	return kind == "reasoning" || strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_call_output")
}

// Signs of a format. A tool exchange's spelling decides; the others only lean.
var (
	decidingSigns = map[string]wire.Format{
		"tool_use": wire.Anthropic, "tool_result": wire.Anthropic,
		"toolCall": wire.Pi, "toolResult": wire.Pi, "bashExecution": wire.Pi, "compactionSummary": wire.Pi,
		"tool": wire.OpenAIChat, "function": wire.OpenAIChat,
	}
	leaningSigns = map[string]wire.Format{
		"system": wire.OpenAIChat, "developer": wire.OpenAIChat, "image_url": wire.OpenAIChat,
		"input_text": wire.Responses, "output_text": wire.Responses, "input_image": wire.Responses,
		"thinking": wire.Anthropic, "image": wire.Anthropic, "document": wire.Anthropic,
	}
)

// formatOfMessages is empty for plain turns, which every format reads alike.
func formatOfMessages(messages []gjson.Result) (leaning wire.Format) {
	for _, message := range messages {
		switch {
		case isResponsesItem(message.Get("type").Str):
			return wire.Responses
		case message.Get("tool_calls").IsArray():
			return wire.OpenAIChat
		case message.Get("stopReason").Exists():
			return wire.Pi
		}
		for _, sign := range append(message.Get("content.#.type").Array(), message.Get("role")) {
			if format := decidingSigns[sign.Str]; format != "" {
				return format
			}
			if leaning != wire.Responses {
				leaning = cmp.Or(leaningSigns[sign.Str], leaning)
			}
		}
	}
	return leaning
}

func formatOfHead(body gjson.Result) wire.Format {
	switch model := body.Get("model").Str; {
	case body.Get("systemPrompt").Exists():
		return wire.Pi
	case chat.First(body, "system", "tools.0.input_schema").Exists():
		return wire.Anthropic
	case body.Get("tools.0.function").Exists(), model != "" && !strings.HasPrefix(model, "claude"):
		return wire.OpenAIChat
	}
	return wire.Anthropic
}
