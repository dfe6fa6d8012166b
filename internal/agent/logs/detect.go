package logs

import (
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/agent/transcript"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

var readers = agent.LogReaders()

func (l *Log) read(records []gjson.Result) error {
	if len(records) == 1 && records[0].IsArray() {
		records = records[0].Array()
		if len(records) == 0 {
			return ErrEmpty
		}
	} else if len(records) == 1 && isDocument(records[0]) {
		return l.readDocument(records[0])
	}
	for _, reader := range readers {
		if reader.Records != nil && slices.ContainsFunc(records, reader.Matches) {
			reader.Records(l.transcriptFor(reader), records)
			return nil
		}
	}
	if !slices.ContainsFunc(records, wire.IsMessage) {
		return ErrUnknown
	}
	l.Agent, l.Format = "message list", wire.Detect(records)
	for _, reader := range readers {
		if reader.IsFiller != nil {
			records = slices.DeleteFunc(records, reader.IsFiller)
		}
	}
	return l.setMessages(records)
}

func isDocument(record gjson.Result) bool {
	return chat.First(record, "messages", "input", "contents", "history").Exists()
}

// readerOfDocument is nil for one that no agent wrote.
func readerOfDocument(document gjson.Result) *transcript.Reader {
	for _, reader := range readers {
		if reader.Document != nil && reader.Matches(document) && (!reader.NeedsHistory || wire.DetectBody(document) != "") {
			return &reader
		}
	}
	return nil
}

func (l *Log) readDocument(document gjson.Result) error {
	if reader := readerOfDocument(document); reader != nil {
		reader.Document(l.transcriptFor(*reader), document)
		return nil
	}
	if wire.DetectBody(document) == "" {
		return ErrUnknown
	}
	format := wire.Format(document.Get("format").Str)
	if format.Check() != nil {
		return l.readRequest(document)
	}
	l.Model, l.System, l.Tools = wire.HeadOf(document)
	l.Agent, l.Format, l.Title = "Condenser export", format, document.Get("title").Str
	if document.Get("stored").Exists() {
		l.Export = []byte(document.Raw)
	}
	return l.setMessages(document.Get("messages").Array())
}

// transcriptFor sets the log up to be filled by a reader.
func (l *Log) transcriptFor(reader transcript.Reader) *transcript.Transcript {
	l.Agent, l.IsAgents, l.Format = reader.Agent, true, wire.Format(reader.Format)
	l.Parse, l.AsHost = l.Format.Parse, agent.ReaderFor(reader.Agent).AsHost
	return &l.Transcript
}

func (l *Log) readRequest(body gjson.Result) error {
	l.Model, l.System, l.Tools = wire.HeadOf(body)
	l.Agent, l.request = "request body", []byte(body.Raw)
	l.MaxOutputTokens = wire.MaxOutputOf(body)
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
