// Package wire knows the formats in which messages travel. Each is a dialect in a file of its own, and all
// pass one conformance suite. Nothing outside this package tells them apart.
//
// It does no I/O and has no locks. All of it is safe for concurrent use, except a Reply.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent"
	"condenser/internal/chat"
)

// Format names a wire format, in the protocol and on disk. Its methods other than Check need a known one.
type Format string

// MaxMessageBytes bounds one message, well above what agents produce.
const MaxMessageBytes = 64 << 20

// MaxBlocks bounds the blocks of one message, some work on which compares each with all the others.
const MaxBlocks = 5000

var dialects = map[Format]dialect{
	Anthropic:  anthropic{},
	OpenAIChat: openAIChat{},
	Responses:  responses{},
	Gemini:     gemini{},
	Pi:         pi{},
}

// A dialect is all that is particular to one format's messages. One that is served over HTTP is also a service.
// Its methods take and return JSON that is valid text.
type dialect interface {
	traits() traits
	// resembles says how surely a message is in this format.
	resembles(message gjson.Result) likeness
	// read gives m its role and blocks.
	read(m *chat.Message, value gjson.Result) error

	userText(text string) string
	imageBlock(image chat.Image) string
	// withText adds words to the end of a user message.
	withText(message, text string) string
	// rewrite passes each string of words and each attachment through the editor.
	rewrite(message string, e editor) string
	// standIn writes a message with m's role, calls and results, and a note for all that they say.
	standIn(m *chat.Message, value gjson.Result, note string) string

	// repair mends a malformed message by itself.
	repair(m *chat.Message, message string) string
	// dropDependencies makes a message valid without the calls in its Needs that are no longer open.
	dropDependencies(message string, isOpen func(id string) bool) string
	// arrange makes a valid sequence of messages that are each valid.
	arrange(messages []*chat.Message) []*chat.Message
	// state returns the messages that carry on the state items of a folded stretch.
	state(folded []*chat.Message) []string
}

type traits struct {
	// historyField and systemField are the request body's fields that hold the messages and the system prompt.
	historyField, systemField string
	// blocksField holds a message's blocks, where that is not "content". reasoningLists are its other fields that may hold signed thinking.
	blocksField    string
	reasoningLists []string
	// splitsReplies says that one reply is several messages.
	splitsReplies bool
}

// usual has the methods in which most dialects agree, for them to embed.
type usual struct{}

func (usual) traits() traits { return traits{historyField: "messages", systemField: "system"} }

func (usual) withText(message, text string) string { return appendText(message, text, textBlock) }

func (usual) dropDependencies(message string, _ func(string) bool) string { return message }

func (f Format) dialect() dialect { return dialects[f] }

// Formats lists the known formats by name.
func Formats() []Format {
	return slices.Sorted(maps.Keys(dialects))
}

// Check says whether f is a known format.
func (f Format) Check() error {
	if f.dialect() != nil {
		return nil
	}
	var names []string
	for _, format := range Formats() {
		names = append(names, string(format))
	}
	last := len(names) - 1
	return fmt.Errorf("unknown format %q: use %s or %s", f, strings.Join(names[:last], ", "), names[last])
}

// HistoryField is the request body's field that holds the messages.
func (f Format) HistoryField() string { return f.dialect().traits().historyField }

// SplitsReplies reports whether the model's messages in a row are one reply.
func (f Format) SplitsReplies() bool { return f.dialect().traits().splitsReplies }

// Parse reads one message. It keeps raw, which the caller must not change afterwards.
func (f Format) Parse(raw json.RawMessage) (*chat.Message, error) {
	if len(raw) > MaxMessageBytes {
		return nil, fmt.Errorf("it has %d MB and the limit is %d MB: shorten or split it", len(raw)>>20, MaxMessageBytes>>20)
	}
	if err := chat.CheckNesting(raw); err != nil {
		return nil, err
	}
	if !gjson.ValidBytes(raw) || !bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")) {
		return nil, errors.New("it is not a JSON object: send each message as an object with a role and content")
	}
	message, err := f.Restore(raw)
	if err == nil && len(message.Blocks) > MaxBlocks {
		return nil, fmt.Errorf("it has %d blocks and the limit is %d: join or split them", len(message.Blocks), MaxBlocks)
	}
	return message, err
}

// Restore is Parse for JSON that has passed Parse before.
func (f Format) Restore(raw json.RawMessage) (*chat.Message, error) {
	valid := chat.ValidText(raw)
	message := &chat.Message{Raw: raw, Malformed: !bytes.Equal(valid, raw), CacheMarks: CacheMarks(raw)}
	if err := f.dialect().read(message, inPlace(valid)); err != nil {
		return nil, fmt.Errorf("%w: check that it is in the %s format", err, f)
	}
	agent.Attribute(message)
	return message, nil
}

// ParseAll reads a history. An error names the message, counting from 1.
func (f Format) ParseAll(raws []json.RawMessage) ([]*chat.Message, error) {
	messages := make([]*chat.Message, len(raws))
	for i, raw := range raws {
		message, err := f.Parse(raw)
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		messages[i] = message
	}
	return messages, nil
}

// UserText makes a user message.
func (f Format) UserText(text string) *chat.Message { return f.build(f.dialect().userText(text)) }

// WithText returns a user message with more words at its end.
func (f Format) WithText(m *chat.Message, text string) *chat.Message {
	return f.build(f.dialect().withText(validJSON(m), text))
}

// State returns the messages that carry on the provider's state items among folded messages.
// They go first in a context, and Mend moves them to where the provider takes them.
func (f Format) State(folded []*chat.Message) []*chat.Message {
	var carried []*chat.Message
	for _, raw := range f.dialect().state(folded) {
		carried = append(carried, f.build(withoutMarks(gjson.Parse(raw))))
	}
	return carried
}

// build reads JSON that this package wrote, or edited without touching its role.
func (f Format) build(raw string) *chat.Message {
	message, err := f.Restore([]byte(raw))
	if err != nil {
		panic("wire: built an unreadable message: " + err.Error())
	}
	return message
}
