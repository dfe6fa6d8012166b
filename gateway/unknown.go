package gateway

import (
	"bufio"
	"io"
	"net/http"
	"strings"

	"condenser/internal/wire"
)

// sniffBytes is how much of a request on an unknown route is searched for a history.
const sniffBytes = 256 << 10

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
