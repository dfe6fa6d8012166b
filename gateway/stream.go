package gateway

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"slices"
	"sync"

	"condenser/internal/wire"
)

// maxLineBytes is the longest line that is parsed. A longer one is still forwarded.
const maxLineBytes = 16 << 20

// eventFields are the fields of a server-sent event that come before its data.
var eventFields = []string{"event", "id", "retry"}

// stream is a reply body that forwards server-sent events as they arrive, and parses them on the way.
//
// Some servers report an overflow as an event, after status 200. If no output has been forwarded yet, the request is
// retried with a smaller context, and the stream continues with the new reply. That reply's greetings (opening events
// such as message_start) are dropped if the client has already received some.
type stream struct {
	format wire.Format
	// retry is called with an error event. It returns the reply to continue with, or nil to forward the error.
	retry func(errorText string) *http.Response
	// observe is called once, before the client gets the last event, and so before its next request.
	observe func(*wire.Reply)

	body   io.ReadCloser
	source *bufio.Reader
	reply  *wire.Reply
	// pending has been read but not yet forwarded. err is returned once it has been.
	pending []byte
	err     error
	// line collects the current line, which may arrive in several chunks.
	line []byte
	// outputBegun ends the chance to retry. Before it whole events are forwarded, and after it bytes as they come.
	outputBegun bool
	// greeted is set once the client has greetings from an earlier attempt, and dropping while a repeated one is skipped.
	greeted, dropping bool
	observed          bool
}

// setSource makes a reply the source of events. They are forwarded decompressed.
func (s *stream) setSource(reply *http.Response) {
	var source io.Reader = reply.Body
	if encoding := encodingOf(reply.Header); encoding != "" {
		// Creating a decoder reads from the body, which would delay the reply's headers.
		source = lazyReader(sync.OnceValues(func() (io.Reader, error) { return decoders[encoding](reply.Body) }))
	}
	s.body, s.source, s.err = reply.Body, bufio.NewReader(source), nil
	s.reply = s.format.NewReply()
}

func (s *stream) Read(p []byte) (int, error) {
	for !s.outputBegun && len(s.pending) == 0 && s.err == nil {
		s.readOpeningEvent()
	}
	if len(s.pending) > 0 {
		n := copy(p, s.pending)
		s.pending = s.pending[n:]
		return n, nil
	}
	n := 0
	if s.err == nil {
		n, s.err = s.source.Read(p)
		s.scan(p[:n])
	}
	if s.err != nil {
		s.readLine(s.line)
		s.observeOnce()
	}
	return n, s.err
}

func (s *stream) Close() error {
	s.observeOnce()
	return s.body.Close()
}

// readOpeningEvent reads one event before output has begun, and either queues it, drops it or retries the request.
func (s *stream) readOpeningEvent() {
	var event, line []byte
	for s.err == nil {
		line, s.err = s.source.ReadBytes('\n')
		event = append(event, line...)
		name, _, _ := bytes.Cut(line, []byte(":"))
		if !slices.Contains(eventFields, string(name)) {
			break
		}
	}
	greetings := s.reply.Greetings
	s.readLine(line)
	if s.reply.Failure != "" {
		if next := s.retry(s.reply.Failure); next != nil { //nolint:bodyclose // Close does
			s.greeted = s.greeted || s.reply.Greetings > 0
			s.body.Close()
			s.setSource(next)
			return
		}
	}
	isEvent := bytes.HasPrefix(line, []byte(":")) || len(bytes.TrimSpace(line)) == 0 || dataOf(line) != nil
	s.outputBegun = s.reply.Begun || s.reply.Failure != "" || !isEvent
	// The blank line that ends an event is dropped or forwarded along with that event.
	if len(bytes.TrimSpace(event)) > 0 {
		s.dropping = s.greeted && !s.outputBegun && s.reply.Greetings > greetings
	}
	if !s.dropping {
		s.pending = event
	}
}

func (s *stream) scan(chunk []byte) {
	for piece := range bytes.Lines(chunk) {
		if len(s.line) < maxLineBytes {
			s.line = append(s.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			s.readLine(s.line)
			s.line = s.line[:0]
		}
	}
}

func (s *stream) readLine(line []byte) {
	if data := dataOf(line); data != nil {
		s.reply.Read(data)
	}
	if s.reply.Complete {
		s.observeOnce()
	}
}

func (s *stream) observeOnce() {
	if !s.observed {
		s.observed = true
		s.observe(s.reply)
	}
}

// dataOf returns the payload of a "data:" line, or nil. It also accepts bare JSON, from a server that ignores the request to stream.
func dataOf(line []byte) []byte {
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	if isData || bytes.HasPrefix(line, []byte("{")) {
		return data
	}
	return nil
}

// lazyReader asks for its reader at each Read.
type lazyReader func() (io.Reader, error)

func (open lazyReader) Read(p []byte) (int, error) {
	reader, err := open()
	if err != nil {
		return 0, err
	}
	return reader.Read(p)
}
