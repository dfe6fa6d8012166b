package wire

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Stop says why a model stopped writing.
type Stop string

// The reasons to stop. The zero value is a normal end.
const (
	Finished   Stop = ""
	CutOff     Stop = "cut off"
	Refused    Stop = "refused"
	CalledTool Stop = "called a tool"
)

// Reply gathers a model's reply from a stream's events, or from one whole body. It is for one goroutine.
type Reply struct {
	// Reasoned tells that the model also wrote reasoning, which is not in Text.
	Reasoned bool
	Stop     Stop
	// Reason is the last stop reason, in the provider's own word.
	Reason string
	// Failure is the error that the server sent in place of the reply, or of its rest.
	Failure string

	// Greetings counts the events that open a reply, which a client must not get twice.
	Greetings int
	// Begun tells that an event has carried output, or has ended the reply. An event of an unknown type sets it only if it has output too.
	Begun bool
	// Ended tells that the model has finished, and Complete that no more usage will follow either.
	Ended, Complete bool

	service service
	text    []byte
	usage   map[string]json.RawMessage
	// items are the finished items of a stream, which some servers leave out of its last event.
	items []gjson.Result
}

// NewReply starts on a reply in a format that is served over HTTP.
func (f Format) NewReply() *Reply {
	return &Reply{service: f.dialect().(service), usage: map[string]json.RawMessage{}}
}

// Read takes in an event's data, or a whole reply.
func (r *Reply) Read(data []byte) {
	if string(bytes.TrimSpace(data)) == "[DONE]" {
		r.Begun, r.Complete = true, true
		return
	}
	event := gjson.ParseBytes(data)
	switch kind := typeOf(event); {
	case kind == "ping" || kind == "keepalive":
		// It only keeps the connection open.
	case event.Get("error").Type != gjson.Null:
		r.Failure = event.Get("error").Raw
	case kind == "error":
		r.Failure = event.Raw
	default:
		r.service.readReply(r, event)
		// What can't be read may be a piece of output.
		r.Begun = r.Begun || r.Ended || (len(bytes.TrimSpace(data)) > 0 && !gjson.ValidBytes(data))
	}
}

// Text is the reply's words so far.
func (r *Reply) Text() string { return string(r.text) }

// Usage is the provider's usage object, merged over the events, or nil.
func (r *Reply) Usage() json.RawMessage {
	if len(r.usage) == 0 {
		return nil
	}
	usage, _ := json.Marshal(r.usage) // a value that is not JSON leaves no usage
	return usage
}

func (r *Reply) say(text string) { r.text = append(r.text, text...) }

// addUsage lets a later figure replace an earlier one. A zero says nothing.
func (r *Reply) addUsage(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	for name, value := range usage.ForEach {
		if value.Num > 0 || value.Type == gjson.JSON {
			r.usage[name.Str] = json.RawMessage(value.Raw)
		}
	}
}

// addBlock takes in a whole block of content, or the start of one.
func (r *Reply) addBlock(block gjson.Result) {
	switch {
	case isText(block):
		r.say(block.Get("text").Str)
	case isThinking(block):
		r.Reasoned = true
	case typeOf(block) == "tool_use":
		r.Stop = CalledTool
	}
}

// stop records a stop reason, if there is one. Compatible servers borrow each other's words.
func (r *Reply) stop(reason string) {
	if reason == "" {
		return
	}
	r.Reason, r.Ended = reason, true
	switch strings.ToLower(reason) {
	case "max_tokens", "max_output_tokens", "length", "model_length", "model_context_window_exceeded", "pause_turn",
		"error", "abort", "insufficient_system_resource":
		r.Stop = CutOff
	case "refusal", "content_filter", "safety", "recitation", "sensitive", "prohibited_content", "blocklist", "spii":
		r.Stop = Refused
	case "tool_use", "tool_calls", "function_call":
		r.Stop = CalledTool
	}
}

// holdsAnything reports whether a piece of a reply has more than its role and empty fields.
func holdsAnything(piece gjson.Result) bool {
	for name, value := range piece.ForEach {
		isEmpty := value.String() == "" || (value.IsArray() && len(value.Array()) == 0)
		if name.Str != "role" && !isEmpty {
			return true
		}
	}
	return false
}
