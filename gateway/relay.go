package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"condenser/internal/agent"
	"condenser/internal/agent/launch"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session"
)

// maxReplyBytes is how much of a non-streamed reply is inspected.
const maxReplyBytes = 128 << 20

// relay is what all of a gateway's requests share.
type relay struct {
	tasks     *session.Manager
	transport http.RoundTripper
	notices   *notices
	monitor   *monitor
	// run is empty, with an empty plan, unless the gateway is private.
	run       Run
	isPrivate bool
	window    atomic.Int64
}

func newRelay(tasks *session.Manager, options Options, address *address) *relay {
	r := &relay{
		tasks: tasks, transport: options.Transport, notices: &notices{deliver: options.Notice, lastSent: map[string]time.Time{}},
		run: *cmp.Or(options.Run, &Run{Plan: &launch.Plan{}}), isPrivate: options.Run != nil,
	}
	if r.transport == nil {
		r.transport = agent.Transport().Clone()
	}
	r.monitor = newMonitor(options.DataDir, r.run.Agent, address)
	r.window.Store(int64(options.Window))
	return r
}

// exchange is the http.RoundTripper of one request. If that carries a history it becomes a turn, and otherwise it is forwarded unchanged.
type exchange struct {
	*relay
	buffer bodyBuffer
	// recorder is nil unless the request is a POST.
	recorder *replyRecorder
}

func (x *exchange) RoundTrip(out *http.Request) (*http.Response, error) {
	route, known := wire.RouteOf(out.URL.Path)
	if known && out.Header.Get("Upgrade") != "" {
		if x.isPrivate {
			return nil, errUseHTTP
		}
		x.notices.tell("An agent talks to its model over a WebSocket, which the gateway can't condense. Switch the agent to HTTP.")
	}
	if out.Method != http.MethodPost || out.Body == nil {
		return x.transport.RoundTrip(out)
	}
	if !known {
		return x.passUnknown(out)
	}
	sent, err := x.readBody(out)
	if err != nil {
		return nil, err
	}
	t := &turn{exchange: x, out: out, sent: sent}
	body, err := decode(sent, out.Header)
	if err == nil {
		x.noteSize(out, len(body))
		t.request, err = route.ReadRequest(body)
	}
	switch {
	case errors.Is(err, wire.ErrServerState):
		x.notices.tell("An agent keeps its history on the provider's server (previous_response_id, a conversation, a thread, cached content or item references), " +
			"so its requests go up as they are. To have them condensed, make it send the whole history, with store set to false.")
		return t.send()
	case err != nil:
		x.notices.tell("The gateway could not read a request, and sent it up as it was: %v.", err)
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

// sniffBytes is how much of a request on an unknown route is searched for a history.
const sniffBytes = 256 << 10

// passUnknown sends a POST on as it is, and tells the user if it holds a conversation.
func (r *relay) passUnknown(out *http.Request) (*http.Response, error) {
	if !strings.Contains(out.Header.Get("Content-Type"), "json") {
		return r.transport.RoundTrip(out)
	}
	body := bufio.NewReaderSize(out.Body, sniffBytes)
	if start, _ := body.Peek(sniffBytes); wire.HoldsHistory(start) {
		r.notices.tell("An agent sends its conversation to a route that the gateway can't condense (%.80q), so it goes up as it is. "+
			"Have the agent use Anthropic's Messages, OpenAI's Chat Completions or Responses, or Gemini's generateContent.", out.URL.Path)
	}
	out = out.Clone(out.Context())
	out.Body = readCloser{body, out.Body}
	return r.transport.RoundTrip(out)
}

// watch records a reply's usage. If the reply is an overflow error, it retries with a smaller context and returns the new reply.
func (t *turn) watch(reply *http.Response) *http.Response {
	for !t.isStream(reply) {
		text := peek(reply)
		failure := string(text)
		if reply.StatusCode/100 == 2 {
			whole := t.request.Format.NewReply()
			whole.Read(text)
			t.recorder.holdsError = whole.Failure != ""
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
		reply, t.recorder.holdsError = next, false
	}
	events := &stream{format: t.request.Format, retry: t.retryStream, observe: t.observeStream}
	events.setSource(reply)
	t.recorder.events = events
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
		rest = lazyReader(func() (io.Reader, error) { return nil, err })
	}
	reply.Body = readCloser{io.MultiReader(bytes.NewReader(raw), rest), source}
	text, _ := decode(raw, reply.Header)
	return text
}

type readCloser struct {
	io.Reader
	io.Closer
}
