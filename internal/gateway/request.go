package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/wire"
)

// An agent that describes its tools in words has a system prompt far longer than a title's or a commit message's.
const agentPromptBytes = 4000

// taskHeader lets any client name its task.
const taskHeader = "X-Condenser-Task"

// idHeaders name a conversation, the narrowest first. Codex's sub-agents share a session, but not a thread.
var idHeaders = []string{
	taskHeader, "Thread-Id", "X-Claude-Code-Agent-Id", "X-Claude-Code-Session-Id", "X-Roo-Task-Id", "X-Task-Id",
	"X-Opencode-Session", "Session-Id", "Session_id", "X-Session-Id", "X-Session-Affinity",
}

var (
	errServerState = errors.New("it keeps its history on the server")
	utf8BOM        = []byte("\uFEFF")
)

// routes are the paths' endings that carry a history.
var routes = map[wire.Format]string{wire.Anthropic: "/messages", wire.OpenAIChat: "/chat/completions", wire.Responses: "/responses"}

// formatOf is empty for any other route.
func formatOf(r *http.Request) wire.Format {
	path := strings.TrimSuffix(r.URL.Path, "/")
	for format, ending := range routes {
		// OpenAI's threads have messages too.
		if strings.HasSuffix(path, ending) && !strings.Contains(path, "/threads/") {
			return format
		}
	}
	return ""
}

// request is a model request, read in place: its messages are slices of its body.
type request struct {
	format wire.Format
	body   []byte
	fields map[string]gjson.Result
	// instructions are the system messages that open the list. They may change without making it another history.
	instructions, history []json.RawMessage
}

func readRequest(format wire.Format, body []byte) (*request, error) {
	body = bytes.TrimLeft(bytes.TrimPrefix(body, utf8BOM), " \t\r\n")
	if err := chat.CheckNesting(body); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(body, []byte("{")) || !gjson.ValidBytes(body) {
		return nil, errors.New("it is not a JSON object")
	}
	r := &request{format: format, body: body, fields: map[string]gjson.Result{}}
	gjson.ParseBytes(body).ForEach(func(name, value gjson.Result) bool {
		r.fields[name.Str] = value
		return true
	})
	if format == wire.Responses && (r.fields["previous_response_id"].Str != "" || r.fields["conversation"].String() != "") {
		return nil, errServerState
	}
	list := r.fields[format.HistoryField()]
	if format == wire.Responses && list.Type == gjson.String {
		return r, nil
	}
	if !list.IsArray() {
		return nil, errors.New("it has no list of " + format.HistoryField())
	}
	var err error
	list.ForEach(func(_, item gjson.Result) bool {
		raw := body[item.Index:][:len(item.Raw):len(item.Raw)]
		switch {
		case format == wire.Responses && item.Get("type").Str == "item_reference":
			err = errServerState
		case len(r.history) == 0 && slices.Contains([]string{"system", "developer"}, item.Get("role").Str):
			r.instructions = append(r.instructions, raw)
		default:
			r.history = append(r.history, raw)
		}
		return err == nil
	})
	return r, err
}

// withHistory returns the body with another history, and every other byte as it was.
func (r *request) withHistory(history []json.RawMessage) []byte {
	list := r.fields[r.format.HistoryField()]
	return slices.Concat(r.body[:list.Index], jsonList(slices.Concat(r.instructions, history)), r.body[list.Index+len(list.Raw):])
}

func jsonList(items []json.RawMessage) []byte {
	parts := make([][]byte, len(items))
	for i, item := range items {
		parts[i] = item
	}
	return slices.Concat([]byte("["), bytes.Join(parts, []byte(",")), []byte("]"))
}

// field is the first of the named fields that has a value.
func (r *request) field(names ...string) json.RawMessage {
	for _, name := range names {
		if value := r.fields[name]; value.Type != gjson.Null && value.Raw != "[]" {
			return json.RawMessage(value.Raw)
		}
	}
	return nil
}

func (r *request) tools() json.RawMessage { return r.field("tools", "functions") }

func (r *request) system() json.RawMessage {
	own := r.field("system", "instructions")
	switch {
	case len(r.instructions) == 0:
		return own
	case own == nil:
		return jsonList(r.instructions)
	}
	return jsonList(append([]json.RawMessage{own}, r.instructions...))
}

func (r *request) maxOutput() int {
	return int(max(r.fields["max_tokens"].Int(), r.fields["max_completion_tokens"].Int(), r.fields["max_output_tokens"].Int(), 0))
}

// fromAgent tells an agent's turn from a title, a probe or a summary: it leaves the model a choice of tools.
func (r *request) fromAgent() bool {
	choice := r.fields["tool_choice"]
	forced := choice.Get("name").Exists() || choice.Get("function.name").Exists()
	return r.maxOutput() != 1 && !forced && (r.tools() != nil || len(r.system()) >= agentPromptBytes)
}

// conversationID ignores prompt_cache_key, which some clients share between all their conversations.
func conversationID(header http.Header) string {
	for _, name := range idHeaders {
		if id := header.Get(name); id != "" {
			return id
		}
	}
	return ""
}

// endpoint is where the request goes, with its own key, for writing summaries.
func (r *request) endpoint(out *http.Request) llm.Endpoint {
	base := *out.URL
	base.Path, base.RawPath = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), routes[r.format]), ""
	header := out.Header.Clone()
	// A summary is no turn of the agent's conversation.
	for name := range header {
		if slices.Contains(idHeaders, name) || strings.HasPrefix(name, "X-Codex-") || name == "X-Client-Request-Id" {
			delete(header, name)
		}
	}
	return llm.Endpoint{API: string(r.format), BaseURL: base.String(), Model: r.fields["model"].Str, Header: header}
}
