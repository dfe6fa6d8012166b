package gateway

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"slices"

	"condenser/internal/wire"
)

// A longer line is passed on, but not read.
const maxLineBytes = 16 << 20

// eventFields are the lines of an event that come before its data.
var eventFields = []string{"event", "id", "retry"}

// stream passes a reply's events on as they come, and reads them on the way.
//
// Some servers report an overflow after status 200. If that comes before any output, the client has seen nothing of
// a reply, so the stream goes on with the reply to a smaller request, less the greetings that the client has had.
type stream struct {
	format wire.Format
	// retry is given an error event. It returns a reply to go on with, or nil.
	retry func(errorText string) *http.Response
	// observe is called once, before the client gets the last event, and so before its next request.
	observe func(*wire.Reply)

	body   io.ReadCloser
	source *bufio.Reader
	reply  *wire.Reply
	// ready is what has been read but not handed on, and err is what follows it.
	ready []byte
	err   error
	// line is the part of a line that has been handed on.
	line []byte
	// Until output has begun, whole events are handed on; from then on, bytes.
	begun bool
	// muted says that the client has had its greetings from an earlier attempt, and dropping that the last event was one more.
	muted, dropping bool
	observed        bool
}

// follow takes a reply as the source of events, which are handed on unpacked.
func (s *stream) follow(reply *http.Response) {
	var source io.Reader = reply.Body
	if encoding := encodingOf(reply.Header); encoding != "" {
		// A decoder reads as it is made, which would hold back the reply's headers.
		source = &lazyReader{open: func() (io.Reader, error) { return decoders[encoding](s.body) }}
	}
	s.body, s.source, s.err = reply.Body, bufio.NewReader(source), nil
	s.reply = s.format.NewReply()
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
		s.readLine(s.line)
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
		name, _, _ := bytes.Cut(line, []byte(":"))
		if !slices.Contains(eventFields, string(name)) {
			break
		}
	}
	greetings := s.reply.Greetings
	s.readLine(line)
	if s.reply.Failure != "" {
		if next := s.retry(s.reply.Failure); next != nil { //nolint:bodyclose // Close does
			s.muted = s.muted || s.reply.Greetings > 0
			s.body.Close()
			s.follow(next)
			return
		}
	}
	isEvent := bytes.HasPrefix(line, []byte(":")) || len(bytes.TrimSpace(line)) == 0 || dataOf(line) != nil
	s.begun = s.reply.Begun || s.reply.Failure != "" || !isEvent
	// The blank line that ends an event goes with it.
	if len(bytes.TrimSpace(event)) > 0 {
		s.dropping = s.muted && !s.begun && s.reply.Greetings > greetings
	}
	if !s.dropping {
		s.ready = event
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
		s.report()
	}
}

func (s *stream) report() {
	if !s.observed {
		s.observed = true
		s.observe(s.reply)
	}
}

// dataOf also reads a bare JSON line, from a server that answers in one piece though a stream was asked for.
func dataOf(line []byte) []byte {
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	if isData || bytes.HasPrefix(line, []byte("{")) {
		return data
	}
	return nil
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
