package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// ErrServerState is returned for a request whose history the provider keeps, and that must go up as it is.
var ErrServerState = errors.New("it keeps its history on the server")

// A service is a dialect that is served over HTTP.
type service interface {
	// route recognises a path that carries a history.
	route(path string) (Route, bool)
	// readRequest fills in r from its body's fields, and calls r.readHistory.
	readRequest(r *Request) error
	// readReply takes in one event of a stream, or a whole reply.
	readReply(r *Reply, data gjson.Result)
}

// Route is what a request's path says.
type Route struct {
	Format Format
	// Base is the path less the route's own ending.
	Base string
	// Counts marks a route that takes a history for no turn, such as to count its tokens.
	Counts bool
	// Model and Streams are set where the path holds them.
	Model   string
	Streams bool
}

// RouteOf recognises the paths that carry a history, under any prefix.
func RouteOf(path string) (Route, bool) {
	for format, dialect := range dialects {
		served, isServed := dialect.(service)
		if !isServed {
			continue
		}
		if route, ok := served.route(strings.TrimSuffix(path, "/")); ok {
			route.Format = format
			return route, true
		}
	}
	return Route{}, false
}

// routeByEnding recognises a route by how its path ends, and the one below it that counts tokens, if any.
func routeByEnding(path, ending, counting string) (Route, bool) {
	path, counts := strings.CutSuffix(path, counting)
	base, ok := strings.CutSuffix(path, ending)
	return Route{Base: base, Counts: counts && counting != ""}, ok
}

// Request is a model request, read in place: its History is slices of its body, not yet checked to be JSON.
// All its other fields are copies, which other requests may share.
type Request struct {
	Route
	// System includes the system messages that open the list. They may change without making it another history.
	System, Tools json.RawMessage
	// MaxOutput is 0 unless the request caps its reply.
	MaxOutput int
	// ForcesTool says that the model has no choice but to call one named tool.
	ForcesTool bool
	// WantsVerdict marks a question about a conversation, such as whether it loops, that is to be answered in a given schema.
	WantsVerdict bool
	// ProviderTrims says that the provider is asked to clear or compact the history by itself.
	ProviderTrims bool
	// AsksFast says that it asks for faster replies, at a higher price.
	AsksFast bool
	// ListsTyped says that the request names the blocks that the human typed, for the provider to judge calls by.
	ListsTyped bool
	// OwnClient marks a route that serves its maker's own client alone, where we make no call of ours.
	OwnClient bool
	History   []json.RawMessage

	body         []byte
	fields       map[string]span
	list         span
	instructions []json.RawMessage
}

// ReadRequest reads a body that was sent to a route. It keeps body, which the caller must not change afterwards.
func (route Route) ReadRequest(body []byte) (*Request, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	root, err := outline(body)
	if err != nil {
		return nil, err
	}
	r := &Request{Route: route, body: body, fields: root.fields}
	if err := r.checkAllBut(route.Format.HistoryField(), root); err != nil {
		return nil, err
	}
	if err := route.Format.dialect().(service).readRequest(r); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Request) checkAllBut(historyField string, value span) error {
	if value.fields == nil {
		return checkField(r.bytesOf(value))
	}
	for name, field := range value.fields {
		if name == historyField {
			continue
		}
		if err := r.checkAllBut(historyField, field); err != nil {
			return err
		}
	}
	return nil
}

func checkJSON(raw []byte) error {
	if err := chat.CheckNesting(raw); err != nil {
		return err
	}
	if !gjson.ValidBytes(raw) {
		return errNotJSON
	}
	return nil
}

func (r *Request) bytesOf(value span) []byte { return r.body[value.start:value.end:value.end] }

// Field returns a copy of the first of the named fields that has a value.
func (r *Request) Field(names ...string) gjson.Result { return inPlace(r.rawField(names...)) }

func (r *Request) rawField(names ...string) json.RawMessage {
	for _, name := range names {
		raw := r.bytesOf(r.fields[name])
		if known := knownCopy(raw); known != nil {
			return known
		}
		if len(raw) > 0 && string(raw) != "null" && string(raw) != "[]" {
			return bytes.Clone(raw)
		}
	}
	return nil
}

// readCommonFields reads what Anthropic and OpenAI name alike.
func (r *Request) readCommonFields() {
	r.Model = cmp.Or(r.Field("model").Str, r.Model)
	r.Streams = r.Streams || r.Field("stream").Bool()
	r.System, r.Tools = r.rawField("system", "instructions"), r.rawField("tools", "functions")
	r.MaxOutput = int(max(0, r.Field("max_tokens").Int(), r.Field("max_completion_tokens").Int(), r.Field("max_output_tokens").Int()))
	r.ForcesTool = chat.First(r.Field("tool_choice"), "name", "function.name").Exists()
	r.ListsTyped = r.Field("safeguards").Get("#.classifier_context.text_provenance|@flatten|0").Exists()
	r.ProviderTrims = trimsHistory(r.Field("context_management"))
	tier := r.Field("service_tier").Str
	r.AsksFast = r.Field("speed").Str == "fast" || tier == "priority" || tier == "fast"
}

// trimsHistory reads Anthropic's edits, or OpenAI's bare list of them. Clearing thinking leaves the history as it is.
func trimsHistory(management gjson.Result) bool {
	edits := management
	if management.IsObject() {
		edits = management.Get("edits")
	}
	return slices.ContainsFunc(edits.Array(), func(edit gjson.Result) bool { return !strings.Contains(typeOf(edit), "thinking") })
}

// readHistory splits the list into the system messages that open it, and the history.
func (r *Request) readHistory() error {
	r.list = r.fields[r.Format.HistoryField()]
	if !bytes.HasPrefix(r.bytesOf(r.list), []byte("[")) {
		return errors.New("it has no list of " + r.Format.HistoryField())
	}
	r.History = r.list.items
	opening := 0
	for opening < len(r.History) && commonRoles[inPlace(r.History[opening]).Get("role").Str] == chat.System {
		if err := checkField(r.History[opening]); err != nil {
			return err
		}
		opening++
	}
	r.instructions, r.History = r.History[:opening], r.History[opening:]
	switch {
	case opening == 0:
	case r.System == nil:
		r.System = appendList(nil, r.instructions)
	default:
		r.System = appendList(nil, append([]json.RawMessage{r.System}, r.instructions...))
	}
	return nil
}

// WithHistory returns the pieces of a body with another history, and every other byte as it was. It copies nothing.
func (r *Request) WithHistory(history []json.RawMessage) [][]byte {
	messages, comma := slices.Concat(r.instructions, history), []byte(",")
	pieces := append(make([][]byte, 0, 2*len(messages)+2), r.body[:r.list.start+len("[")])
	for i, message := range messages {
		if i > 0 {
			pieces = append(pieces, comma)
		}
		pieces = append(pieces, message)
	}
	return append(pieces, r.body[r.list.end-len("]"):])
}
