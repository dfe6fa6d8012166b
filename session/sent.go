package session

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/store"
)

// Sent is the context as a provider would get it now, written out for people.
type Sent struct {
	Text   string `json:"text"`
	Tokens int    `json:"tokens"`
}

// Sent writes out the context as "json" or "text" or, given a handle, one message's text as it is sent.
// Unlike Prepare it changes nothing, so a condensation that is due has not happened yet.
func (m *Manager) Sent(ctx context.Context, taskID, as, handle string) (Sent, error) {
	if as != "" && as != "text" && as != "json" {
		return Sent{}, fmt.Errorf(`as is %q: give "text" or "json"`, as)
	}
	return viewing(ctx, m, taskID, func(t *task) (Sent, error) {
		if handle != "" {
			return t.sentMessage(handle)
		}
		var stored frame
		err := t.read(func(tx *store.Tx) error {
			tx.Decode(store.Frames, 0, &stored)
			return nil
		})
		if err != nil {
			return Sent{}, err
		}
		if as == "json" {
			return Sent{requestJSON(stored, t.sentMessages()), t.tokens()}, nil
		}
		return Sent{requestText(stored, t.sentMessages()), t.tokens()}, nil
	})
}

// sentMessages is what Prepare would give, except that the gateway sends an untouched history as it came, unmended.
func (t *task) sentMessages() []*chat.Message {
	isUntouched := t.head.Active == 0 && t.latePins == ""
	if !isUntouched || !strings.HasPrefix(t.head.Summary.Source, GatewaySource) {
		return t.format().KeepNewestMarks(t.view.messages, wire.MaxCacheMarks-t.head.Frame.Marks)
	}
	var messages []*chat.Message
	for _, number := range t.branch {
		if message := t.live[number]; message != nil {
			messages = append(messages, message)
		}
	}
	return messages
}

func (t *task) sentMessage(handle string) (Sent, error) {
	message := t.live[handleNumber(handle, "m")]
	if message == nil {
		return Sent{}, fmt.Errorf("%s is not in the context: it may have been condensed since", handle)
	}
	if trim, isCut := t.layer.Trims[handle]; isCut {
		var err error
		message, err = t.format().Restore(trim)
		if err != nil {
			return Sent{}, err
		}
	}
	return Sent{message.Plain(), t.scale(message.Tokens())}, nil
}

// requestJSON keeps every value's own spelling, and changes only the white space between them.
func requestJSON(f frame, messages []*chat.Message) string {
	var fields, items []string
	if isGiven(f.System) {
		fields = append(fields, `"system":`+string(f.System))
	}
	if isGiven(f.Tools) {
		fields = append(fields, `"tools":`+string(f.Tools))
	}
	for _, message := range messages {
		items = append(items, string(message.Raw))
	}
	fields = append(fields, `"messages":[`+strings.Join(items, ",")+"]")
	return indented([]byte("{" + strings.Join(fields, ",") + "}"))
}

func requestText(f frame, messages []*chat.Message) string {
	var out strings.Builder
	section := func(heading, text string) { fmt.Fprintf(&out, "── %s ──\n%s\n\n", heading, text) }
	var system string
	if json.Unmarshal(f.System, &system) != nil {
		system = indented(f.System)
	}
	if system != "" {
		section("system prompt", system)
	}
	if isGiven(f.Tools) {
		section("tools", indented(f.Tools))
	}
	for _, message := range messages {
		text := message.Plain()
		if text == "" {
			text = "[nothing to read: the JSON shows it]"
		}
		section(string(message.Role), text)
	}
	return out.String()
}

func isGiven(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

func indented(value []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, value, "", "  ") != nil {
		return string(value)
	}
	return out.String()
}

// Cut is a message that is in the context, but not whole.
type Cut struct {
	Handle         string `json:"handle"`
	Characters     int    `json:"characters"`
	SentCharacters int    `json:"sentCharacters"`
	SentTokens     int    `json:"sentTokens"`
}

// Cuts lists the messages that the condensation in force has shortened, oldest first.
func (m *Manager) Cuts(ctx context.Context, taskID string) ([]Cut, error) {
	return viewing(ctx, m, taskID, func(t *task) ([]Cut, error) {
		cuts := []Cut{}
		for _, number := range t.branch {
			handle, whole := messageHandle(number), t.live[number]
			if _, isCut := t.layer.Trims[handle]; !isCut || whole == nil {
				continue
			}
			sent, err := t.sentMessage(handle)
			if err != nil {
				return nil, err
			}
			cuts = append(cuts, Cut{handle, utf8.RuneCountInString(whole.Plain()), utf8.RuneCountInString(sent.Text), sent.Tokens})
		}
		return cuts, nil
	})
}
