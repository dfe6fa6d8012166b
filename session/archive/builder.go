package archive

import (
	"encoding/json"
	"sync"

	"condenser/internal/chat"
)

// builder makes the messages that a layer adds to a context or changes in it. Every turn needs the same ones,
// so each is parsed and counted once for as long as the layer is in force. Snapshots share it.
type builder struct {
	chat.Editor
	built sync.Map
}

// The kinds of key in builder.built, beside the message whose thinking is stripped.
type (
	userTextKey string
	rawKey      string
	picturesKey int
	freedKey    *chat.Message
	longerKey   struct {
		message *chat.Message
		text    string
	}
)

func (b *builder) once(key any, build func() *chat.Message) *chat.Message {
	message, known := b.built.Load(key)
	if !known {
		message, _ = b.built.LoadOrStore(key, build())
	}
	return message.(*chat.Message)
}

func (b *builder) UserText(text string) *chat.Message {
	return b.once(userTextKey(text), func() *chat.Message { return b.Editor.UserText(text) })
}

func (b *builder) WithText(m *chat.Message, text string) *chat.Message {
	return b.once(longerKey{m, text}, func() *chat.Message { return b.Editor.WithText(m, text) })
}

func (b *builder) WithoutSignedThinking(m *chat.Message) *chat.Message {
	return b.once(m, func() *chat.Message { return b.Editor.WithoutSignedThinking(m) })
}

func (b *builder) FreeOfReasoning(m *chat.Message) *chat.Message {
	return b.once(freedKey(m), func() *chat.Message { return b.Editor.FreeOfReasoning(m) })
}

func (b *builder) Restore(raw json.RawMessage) (*chat.Message, error) {
	if message, known := b.built.Load(rawKey(raw)); known {
		return message.(*chat.Message), nil
	}
	message, err := b.Editor.Restore(raw)
	if err == nil {
		b.built.Store(rawKey(raw), message)
	}
	return message, err
}
