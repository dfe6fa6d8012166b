package gateway

import (
	"bufio"
	"io"
	"net/http"
	"strings"

	"condenser/internal/wire"
)

// This file handles the requests that are no turn: those that count a history, and those on routes that we don't know.

// sniffBytes is how much of a request on an unknown route is searched for a history.
const sniffBytes = 256 << 10

// smallCountBytes is the size up to which a count starts no task, as it would be sent whole in any window.
const smallCountBytes = 4 << 10

// count sends up the context that a turn would get. Only if that is not yet made does it take the turn's place.
func (t *turn) count() (*http.Response, error) {
	r := t.request
	taskID, hasPast := t.matcher.Peek(t.conversation())
	due := hasPast && len(t.sent) > smallCountBytes
	if taskID != "" && !t.observing() {
		laid, isDue, err := t.tasks.Lay(taskID, t.history)
		due = isDue
		if err == nil {
			t.context = &laid
		}
	}
	if due && fromAgent(r) && r.Model != "" {
		if err := t.prepare(); err != nil {
			return nil, err
		}
	}
	return t.send()
}

// passUnknown sends a request on as it is, and tells the user if it holds a conversation.
func (r *relay) passUnknown(out *http.Request) (*http.Response, error) {
	if out.Method != http.MethodPost || out.Body == nil || !strings.Contains(out.Header.Get("Content-Type"), "json") {
		return r.transport.RoundTrip(out)
	}
	body := bufio.NewReaderSize(out.Body, sniffBytes)
	if start, _ := body.Peek(sniffBytes); wire.HoldsHistory(start) {
		r.notices.tell("An agent sends its conversation to a route that the gateway can't condense (%.80q), so it goes up as it is. "+
			"Have the agent use Anthropic's Messages, OpenAI's Chat Completions or Responses, or Gemini's generateContent.", out.URL.Path)
	}
	out = out.Clone(out.Context())
	out.Body = struct {
		io.Reader
		io.Closer
	}{body, out.Body}
	return r.transport.RoundTrip(out)
}
