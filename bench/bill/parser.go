package bill

import (
	"encoding/json"
	"slices"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

// parser reads and counts each distinct message once.
type parser struct {
	format wire.Format
	known  map[string]*chat.Message
}

func newParser(t *task) parser {
	p := parser{t.log.Format, map[string]*chat.Message{}}
	for _, message := range t.history {
		p.known[string(message.Raw)] = message
	}
	return p
}

func (p parser) parse(raws []json.RawMessage) ([]*chat.Message, error) {
	messages := make([]*chat.Message, len(raws))
	for at, raw := range raws {
		if p.known[string(raw)] == nil {
			message, err := p.format.Parse(slices.Clone(raw))
			if err != nil {
				return nil, err
			}
			p.known[string(raw)] = message
		}
		messages[at] = p.known[string(raw)]
	}
	return messages, nil
}
