package gateway

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

// A longer line is passed on, but not read.
const maxLineBytes = 16 << 20

// greetings are the events that come before any output.
var greetings = []string{"ping", "keepalive", "message_start", "response.created", "response.queued", "response.in_progress"}

// stream passes a reply's events on as they come, and reads its usage on the way.
//
// Some servers report an overflow after status 200. If that comes before any output, the client has seen only
// greetings, so the stream goes on with the reply to a smaller request, less that one's greetings.
type stream struct {
	// retry is given an error event. It returns a reply to go on with, or nil.
	retry func(errorText string) *http.Response
	// observe is called at most once.
	observe func(usage json.RawMessage)

	body   io.ReadCloser
	source *bufio.Reader
	// ready is what has been read but not handed on, and err is what follows it.
	ready []byte
	err   error
	// Until output has begun, whole events are handed on; from then on, bytes.
	begun, greeted, muted bool
	line                  []byte
	usage                 map[string]json.RawMessage
}

// follow takes a reply as the source of events, which are handed on unpacked.
func (s *stream) follow(reply *http.Response) {
	var source io.Reader = reply.Body
	if encoding := encodingOf(reply.Header); encoding != "" {
		// A decoder reads as it is made, which would hold back the reply's headers.
		source = &lazyReader{open: func() (io.Reader, error) { return decoders[encoding](s.body) }}
	}
	s.body, s.source, s.usage, s.err = reply.Body, bufio.NewReader(source), map[string]json.RawMessage{}, nil
}

func (s *stream) Read(p []byte) (int, error) {
	for !s.begun && len(s.ready) == 0 && s.err == nil {
		s.readOpeningEvent()
	}
	if len(s.ready) > 0 {
		n := copy(p, s.ready)
		s.ready = s.ready[n:]
		return n, nil
	}
	n := 0
	if s.err == nil {
		n, s.err = s.source.Read(p)
		s.scan(p[:n])
	}
	if s.err != nil {
		s.note(s.line)
		s.report()
	}
	return n, s.err
}

func (s *stream) Close() error {
	s.report()
	return s.body.Close()
}

func (s *stream) readOpeningEvent() {
	var event, line []byte
	for s.err == nil {
		line, s.err = s.source.ReadBytes('\n')
		event = append(event, line...)
		if name, _, _ := bytes.Cut(line, []byte(":")); !slices.Contains([]string{"event", "id", "retry"}, string(name)) {
			break
		}
	}
	data := dataOf(line)
	switch kind := data.Get("type").Str; {
	case bytes.HasPrefix(line, []byte(":")):
	case len(bytes.TrimSpace(line)) == 0, slices.Contains(greetings, kind):
		if s.greeted = s.greeted || kind != ""; s.muted {
			event = nil
		}
	default:
		if failure := failureIn(data); failure != "" {
			if reply := s.retry(failure); reply != nil { //nolint:bodyclose // Close does
				s.body.Close()
				s.follow(reply)
				s.muted = s.greeted
				return
			}
		}
		s.begun = true
	}
	s.note(line)
	s.ready = event
}

func (s *stream) scan(chunk []byte) {
	for piece := range bytes.Lines(chunk) {
		if len(s.line) < maxLineBytes {
			s.line = append(s.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			s.note(s.line)
			s.line = s.line[:0]
		}
	}
}

// note reports the usage before the client gets the last event, and so before its next request.
func (s *stream) note(line []byte) {
	if bytes.HasPrefix(line, []byte("data:")) && string(bytes.TrimSpace(line[len("data:"):])) == "[DONE]" {
		s.report()
	}
	if s.usage == nil || !bytes.Contains(line, []byte(`"usage"`)) {
		return
	}
	data := dataOf(line)
	// Anthropic gives the input first and the output last.
	usageIn(data).ForEach(func(name, value gjson.Result) bool {
		if value.Num > 0 || value.IsObject() {
			s.usage[name.Str] = json.RawMessage(value.Raw)
		}
		return true
	})
	if kind := data.Get("type").Str; kind == "message_delta" || kind == "response.completed" {
		s.report()
	}
}

func (s *stream) report() {
	if usage, err := json.Marshal(s.usage); err == nil && len(s.usage) > 0 {
		s.observe(usage)
	}
	s.usage = nil
}

// dataOf also reads a bare JSON line, from a server that answers in one piece though a stream was asked for.
func dataOf(line []byte) gjson.Result {
	return gjson.ParseBytes(bytes.TrimPrefix(line, []byte("data:")))
}

// usageIn finds the usage in an event or a whole reply.
func usageIn(data gjson.Result) gjson.Result {
	for _, path := range []string{"usage", "message.usage", "response.usage"} {
		usage := data.Get(path)
		// When the provider runs tools itself, it sums the input of several model calls.
		summed := slices.ContainsFunc(usage.Get("server_tool_use.@values").Array(), func(uses gjson.Result) bool { return uses.Num > 0 })
		if usage.IsObject() && !summed {
			return usage
		}
	}
	return gjson.Result{}
}

// failureIn finds the error in an event or a whole reply.
func failureIn(data gjson.Result) string {
	for _, path := range []string{"error", "response.error"} {
		if failure := data.Get(path); failure.Type != gjson.Null {
			return failure.Raw
		}
	}
	if data.Get("type").Str == "error" {
		return data.Raw
	}
	return ""
}

type lazyReader struct {
	open   func() (io.Reader, error)
	reader io.Reader
	err    error
}

func (l *lazyReader) Read(p []byte) (int, error) {
	if l.open != nil {
		l.reader, l.err = l.open()
		l.open = nil
	}
	if l.err != nil {
		return 0, l.err
	}
	return l.reader.Read(p)
}
