package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// longestReference is far above the size of an item that only holds an id.
const longestReference = 512

func (responses) route(path string) (Route, bool) {
	// The provider compacts what it is sent, so that must be the context too.
	if route, ok := routeByEnding(path, "/responses", "/compact"); ok {
		return route, true
	}
	return routeByEnding(path, "/responses", "/input_tokens")
}

func (responses) readRequest(r *Request) error {
	if r.Field("previous_response_id").Str != "" || r.Field("conversation").String() != "" {
		return ErrServerState
	}
	r.readCommonFields()
	if onePrompt := bytes.HasPrefix(r.bytesOf(r.fields["input"]), []byte(`"`)); onePrompt {
		return nil
	}
	if err := r.readHistory(); err != nil {
		return err
	}
	if slices.ContainsFunc(r.History, isReference) {
		return ErrServerState
	}
	return nil
}

func isReference(item json.RawMessage) bool {
	return len(item) < longestReference && typeOf(inPlace(item)) == "item_reference"
}

func (s responses) readReply(r *Reply, event gjson.Result) {
	switch typeOf(event) {
	case "response.created", "response.queued", "response.in_progress":
		r.Greetings++
	case "response.failed":
		r.addUsage(event.Get("response.usage"))
		r.Failure = cmp.Or(event.Get("response.error").Raw, `"the response failed"`)
	case "response.output_text.delta":
		r.say(event.Get("delta").Str)
	case "response.output_item.done":
		r.items = append(r.items, event.Get("item"))
	case "response.completed", "response.incomplete":
		s.finish(r, event.Get("response"))
	default:
		if event.Get("output").IsArray() {
			s.finish(r, event)
		}
	}
	// Every event about output, of whatever type, holds a piece of it or says where it belongs.
	r.Begun = r.Begun || chat.First(event, "delta", "item", "item_id", "output_index").Exists()
}

// finish reads a whole response, whose words replace those that were streamed.
func (responses) finish(r *Reply, response gjson.Result) {
	r.Ended, r.Complete = true, true
	r.addUsage(response.Get("usage"))
	if items := response.Get("output").Array(); len(items) > 0 {
		r.items = items
	}
	var text []byte
	for _, item := range r.items {
		switch kind := typeOf(item); {
		case kind == "reasoning":
			r.Reasoned = true
		case strings.HasSuffix(kind, "_call"):
			r.Stop = CalledTool
		case item.Get("phase").Str != "commentary":
			for _, part := range item.Get("content").Array() {
				text = append(text, part.Get("text").Str+part.Get("refusal").Str...)
				if typeOf(part) == "refusal" {
					r.Stop = Refused
				}
			}
		}
	}
	if len(text) > 0 {
		r.text = text
	}
	if status := response.Get("status").Str; status != "" && status != "completed" {
		r.Stop = CutOff
		r.stop(response.Get("incomplete_details.reason").Str)
	}
}
