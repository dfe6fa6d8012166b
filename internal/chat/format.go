package chat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// Format is a wire format for messages.
type Format string

const (
	Anthropic  Format = "anthropic"
	OpenAIChat Format = "openai-chat"
	Responses  Format = "responses"
	Pi         Format = "pi"
)

// Limits on one message, well above what agents produce.
const (
	MaxMessageBytes = 64 << 20
	MaxNesting      = 200
)

// Check says whether f is a known format.
func (f Format) Check() error {
	switch f {
	case Anthropic, OpenAIChat, Responses, Pi:
		return nil
	}
	return fmt.Errorf("unknown format %q: use anthropic, openai-chat, responses or pi", f)
}

// HistoryField is the request body's field that holds the messages.
func (f Format) HistoryField() string {
	if f == Responses {
		return "input"
	}
	return "messages"
}

// Parse reads one message. It keeps raw, which the caller must not change afterwards.
func (f Format) Parse(raw json.RawMessage) (*Message, error) {
	if len(raw) > MaxMessageBytes {
		return nil, fmt.Errorf("it has %d MB and the limit is %d MB: shorten or split it", len(raw)>>20, MaxMessageBytes>>20)
	}
	if err := CheckNesting(raw); err != nil {
		return nil, err
	}
	if !gjson.ValidBytes(raw) || !bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")) {
		return nil, errors.New("it is not a JSON object: send each message as an object with a role and content")
	}
	return f.Restore(raw)
}

// Restore is Parse for JSON that has passed Parse before.
func (f Format) Restore(raw json.RawMessage) (*Message, error) {
	valid := ValidText(raw)
	message := &Message{Raw: raw, malformed: !bytes.Equal(valid, raw)}
	if err := f.read(message, gjson.ParseBytes(valid)); err != nil {
		return nil, fmt.Errorf("%w: check that it is in the %s format", err, f)
	}
	attribute(message)
	return message, nil
}

// ParseAll reads a history. An error names the message, counting from 1.
func (f Format) ParseAll(raws []json.RawMessage) ([]*Message, error) {
	messages := make([]*Message, len(raws))
	for i, raw := range raws {
		var err error
		if messages[i], err = f.Parse(raw); err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return messages, nil
}

// UserText makes a user message.
func (f Format) UserText(text string) *Message {
	block := f.textBlock(text)
	switch f {
	case OpenAIChat:
		return f.build(`{"role":"user","content":` + Quote(text) + `}`)
	case Responses:
		return f.build(`{"type":"message","role":"user","content":[` + block + `]}`)
	case Pi:
		return f.build(`{"role":"user","content":[` + block + `],"timestamp":0}`)
	default:
		return f.build(`{"role":"user","content":[` + block + `]}`)
	}
}

func (f Format) textBlock(text string) string {
	if f == Responses {
		return `{"type":"input_text","text":` + Quote(text) + `}`
	}
	return `{"type":"text","text":` + Quote(text) + `}`
}

// build reads JSON that this package wrote, or edited without touching its role.
func (f Format) build(raw string) *Message {
	message, err := f.Restore([]byte(raw))
	if err != nil {
		panic("chat: built an unreadable message: " + err.Error())
	}
	return message
}
