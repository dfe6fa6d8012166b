package logs

import (
	"slices"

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
	} else if len(records) == 1 && chat.First(records[0], "messages", "input", "contents", "history").Exists() {
		return l.readDocument(records[0])
	}
	switch has := func(is func(gjson.Result) bool) bool { return slices.ContainsFunc(records, is) }; {
	case has(isGeminiRecord):
		l.readGemini(records)
	case has(isCopilotRecord):
		l.readCopilot(records)
	case has(isCodexRecord):
		l.readCodex(records)
	case has(isPiRecord):
		l.readPi(records)
	case has(isClaudeCodeRecord):
		l.readClaudeCode(records)
	case has(isRooMessage):
		l.readRoo(records)
	case has(wire.IsMessage):
		l.Agent, l.Format = "message list", wire.Detect(records)
		return l.setMessages(slices.DeleteFunc(records, isOldCodexState))
	default:
		return ErrUnknown
	}
	return nil
}

func (l *Log) readDocument(document gjson.Result) error {
	messages := document.Get("messages")
	switch format := wire.Format(document.Get("format").Str); {
	case isGeminiRecord(document):
		l.readGemini([]gjson.Result{document})
	case isOpencodeExport(document):
		l.readOpencode(document)
	case document.Get("history").IsArray() && document.Get("trajectory").Exists():
		l.readSWEAgent(document)
	case wire.DetectBody(document) == "":
		return ErrUnknown
	case chat.First(document, "trajectory_format", "info.exit_status").Exists():
		l.readMiniSWEAgent(document)
	case document.Get("sessionId").Exists() && document.Get("updated_at").Exists():
		l.readRoo(messages.Array())
		l.Agent, l.System = "Cline", rawOf(document.Get("system_prompt"))
	case format.Check() == nil:
		l.readHead(document)
		l.Agent, l.Format, l.Title = "Condenser export", format, document.Get("title").Str
		if document.Get("stored").Exists() {
			l.Export = []byte(document.Raw)
		}
		return l.setMessages(messages.Array())
	default:
		return l.readRequest(document)
	}
	return nil
}

func (l *Log) readHead(document gjson.Result) {
	l.Model = chat.First(document, "model.id", "model").Str
	l.System = rawOf(chat.First(document, "system", "instructions", "systemPrompt", "systemInstruction"))
	l.Tools = rawOf(chat.First(document, "tools", "functions"))
}

func (l *Log) readRequest(body gjson.Result) error {
	l.readHead(body)
	l.Agent, l.request = "request body", []byte(body.Raw)
	l.MaxOutputTokens = max(0, int(chat.First(body, "max_tokens", "max_completion_tokens", "max_output_tokens").Int()))
	l.Format = wire.DetectBody(body)
	input := body.Get(l.Format.HistoryField())
	if input.Type == gjson.String {
		input = gjson.Parse(`[{"role":"user","content":` + input.Raw + `}]`)
	}
	return l.setMessages(input.Array())
}

// setMessages takes messages that claim to be in a wire format, so a bad one is an error.
// Where most are bad, the format was a wrong guess.
func (l *Log) setMessages(messages []gjson.Result) error {
	unreadable := 0
	for _, message := range messages {
		l.Messages = append(l.Messages, []byte(message.Raw))
		if _, err := l.Format.Parse([]byte(message.Raw)); err != nil {
			unreadable++
		}
	}
	switch {
	case unreadable == 0:
		return nil
	case unreadable*2 >= len(messages):
		return ErrUnknown
	}
	_, err := l.Format.ParseAll(l.Messages)
	return err
}
