package gateway

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session"
)

// maxReplyBytes is how much of a non-streamed reply is inspected.
const maxReplyBytes = 128 << 20

// relay is the proxy's http.RoundTripper. It turns each request that carries a history into a turn, and forwards the others unchanged.
type relay struct {
	tasks     *session.Manager
	transport http.RoundTripper
	notices   *notices
	monitor   *monitor
	private   *Private
	// launchedAgent names the agent of a private gateway.
	launchedAgent string
	window        atomic.Int64
}

func newRelay(tasks *session.Manager, options Options) *relay {
	r := &relay{
		tasks: tasks, transport: options.transport(), private: options.Private,
		notices: &notices{deliver: options.Notice, lastSent: map[string]time.Time{}},
	}
	r.launchedAgent = options.Agent
	r.window.Store(int64(options.Window))
	return r
}

func (r *relay) RoundTrip(out *http.Request) (*http.Response, error) {
	route, known := wire.RouteOf(out.URL.Path)
	if known && out.Header.Get("Upgrade") != "" {
		if r.private != nil {
			return nil, errUseHTTP
		}
		r.notices.tell("An agent talks to its model over a WebSocket, which the gateway can't condense. Switch the agent to HTTP.")
	}
	if !known {
		return r.passUnknown(out)
	}
	if out.Method != http.MethodPost || out.Body == nil {
		return r.transport.RoundTrip(out)
	}
	sent, err := r.readBody(out)
	if err != nil {
		return nil, err
	}
	t := &turn{relay: r, out: out, sent: sent}
	body, err := decode(sent, out.Header)
	if err == nil {
		r.noteSize(out, len(body))
		t.request, err = route.ReadRequest(body)
	}
	switch {
	case errors.Is(err, wire.ErrServerState):
		r.notices.tell("An agent keeps its history on the provider's server (previous_response_id, a conversation, a thread, cached content or item references), " +
			"so its requests go up as they are. To have them condensed, make it send the whole history, with store set to false.")
		return t.send()
	case err != nil:
		r.notices.tell("The gateway could not read a request, and sent it up as it was: %v.", err)
		return t.send()
	}
	if err := t.prepare(route.Counts); err != nil {
		return nil, err
	}
	reply, err := t.send()
	if err != nil || route.Counts {
		return reply, err
	}
	return t.watch(reply), nil
}

// watch records a reply's usage. If the reply is an overflow error, it retries with a smaller context and returns the new reply.
func (t *turn) watch(reply *http.Response) *http.Response {
	recorder := recorderOf(t.out)
	for !t.isStream(reply) {
		text := peek(reply)
		failure := string(text)
		if reply.StatusCode/100 == 2 {
			whole := t.request.Format.NewReply()
			whole.Read(text)
			recorder.holdsError = whole.Failure != ""
			failure = cmp.Or(whole.Failure, ranOut(whole))
			if failure == "" {
				t.observe(whole)
			}
		}
		if reply.StatusCode == http.StatusRequestEntityTooLarge {
			failure = "413 " + failure
		}
		if !llm.MayBeAboutSize(reply.StatusCode, failure) && !llm.RejectsThinking(failure) {
			return reply
		}
		next := t.retry(failure)
		if next == nil {
			t.explain(reply.StatusCode, failure)
			return reply
		}
		reply.Body.Close()
		reply, recorder.holdsError = next, false
	}
	events := &stream{format: t.request.Format, retry: t.retryStream, observe: t.observeStream}
	events.setSource(reply)
	recorder.events = events
	unpacked := *reply
	unpacked.Body, unpacked.ContentLength, unpacked.Header = events, -1, reply.Header.Clone()
	unpacked.Header.Del("Content-Encoding")
	unpacked.Header.Del("Content-Length")
	return &unpacked
}

// isStream reports whether a reply is a successful, decodable stream. It also checks the request, because some servers send the wrong Content-Type.
func (t *turn) isStream(reply *http.Response) bool {
	encoding := encodingOf(reply.Header)
	return reply.StatusCode/100 == 2 && (encoding == "" || decoders[encoding] != nil) &&
		(t.request.Streams || strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream"))
}

// retryStream is retry for a client that has already received a stream's headers, and so can only be given another stream.
func (t *turn) retryStream(failure string) *http.Response {
	reply := t.retry(failure)
	for reply != nil && !t.isStream(reply) {
		text := peek(reply)
		reply.Body.Close()
		reply = t.retry(string(text))
	}
	return reply
}

// peek returns a reply's decompressed body without consuming it.
func peek(reply *http.Response) []byte {
	source := reply.Body
	raw, err := io.ReadAll(io.LimitReader(source, maxReplyBytes))
	var rest io.Reader = source
	if err != nil {
		rest = &lazyReader{err: err}
	}
	reply.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(raw), rest), source}
	text, _ := decode(raw, reply.Header)
	return text
}
