package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"condenser/internal/chat"
	"condenser/session/archive"
)

// Sent is the context as a provider would get it now, written out for people.
type Sent struct {
	Text   string `json:"text"`
	Tokens int    `json:"tokens"`
}

// Sent writes out the context as "json" or "text" or, given a handle, one message's text as it is sent.
// Unlike Prepare it changes nothing, so a condensation that is due has not happened yet.
func (t Task) Sent(as, handle string) (Sent, error) {
	if as != "" && as != "text" && as != "json" {
		return Sent{}, fmt.Errorf(`as is %q: give "text" or "json"`, as)
	}
	if handle != "" {
		message, _ := t.Shown(archive.HandleNumber(handle, "m"))
		if message == nil {
			return Sent{}, fmt.Errorf("%s is not in the context: it may have been condensed since", handle)
		}
		return Sent{message.Plain(), t.Budget.Scale(message.Tokens())}, nil
	}
	preamble, err := t.Preamble()
	if as == "json" {
		return Sent{requestJSON(preamble, t.sentMessages()), t.Budget.Tokens()}, err
	}
	return Sent{requestText(preamble, t.sentMessages()), t.Budget.Tokens()}, err
}

// sentMessages is what Prepare would give, except that the gateway sends an untouched history as it came, unmended.
func (t Task) sentMessages() (messages []*chat.Message) {
	if !t.Context().Untouched || !t.Budget.ThroughGateway {
		return t.WithinMarks(t.Context().Messages)
	}
	for _, number := range t.Branch() {
		if message := t.Kept(number); message != nil {
			messages = append(messages, message)
		}
	}
	return messages
}

// requestJSON keeps every value's own spelling, and changes only the white space between them.
func requestJSON(f archive.Preamble, messages []*chat.Message) string {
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

func requestText(f archive.Preamble, messages []*chat.Message) string {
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
func (t Task) Cuts() []Cut {
	cuts := []Cut{}
	for _, number := range t.Branch() {
		if sent, isCut := t.Shown(number); isCut {
			whole := utf8.RuneCountInString(t.Kept(number).Plain())
			cuts = append(cuts, Cut{archive.Handle(number), whole, utf8.RuneCountInString(sent.Plain()), t.Budget.Scale(sent.Tokens())})
		}
	}
	return cuts
}
