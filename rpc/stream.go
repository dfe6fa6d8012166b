package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"go.lsp.dev/jsonrpc2"

	"condenser/internal/chat"
	"condenser/internal/outbox"
)

const (
	// MaxFrameBytes bounds one message on the wire.
	MaxFrameBytes = 128 << 20
	// idReach is how near either end of a refused frame its id is looked for.
	idReach = 256
	// unreadBytes is how far a client may fall behind with its reading before its requests wait.
	unreadBytes = 16 << 20
	// lastAnswers is how long calls may still finish once stdin has closed.
	lastAnswers = 2 * time.Second
)

var errHeader = errors.New("stdin does not speak the protocol: each message needs a Content-Length header and a blank line, as in LSP")

// stream reads frames itself, because the library's reader takes 1 GiB into memory,
// and ends the connection at the first frame that it can't parse.
type stream struct {
	in         *bufio.Reader
	out        *outbox.Outbox
	unanswered atomic.Int64
	ended      func(error)
}

func newStream(in io.Reader, out io.Writer, ended func(error)) *stream {
	return &stream{in: bufio.NewReaderSize(in, 64<<10), out: outbox.New(out), ended: ended}
}

func (s *stream) Close() error { return nil }

func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	frame := jsonrpc2.AppendMessage(nil, message)
	if isResponse := !gjson.GetBytes(frame[:min(len(frame), idReach)], "method").Exists(); isResponse {
		defer s.unanswered.Add(-1)
	}
	return int64(len(frame)), s.out.Send(headerOf(frame), frame)
}

func headerOf(frame []byte) []byte { return fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(frame)) }

// notify never waits. A client that has stopped reading misses the oldest, first those that the topic has outdated.
func (s *stream) notify(topic, method string, params any) error {
	encoded, err := codec{}.Marshal(params)
	if err != nil {
		return err
	}
	frame := jsonrpc2.AppendMessage(nil, jsonrpc2.NewNotification(method, encoded))
	return s.out.Notify(topic, headerOf(frame), frame)
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		s.out.Wait(ctx, unreadBytes)
		message, err := s.next(ctx)
		if err != nil {
			for end := time.Now().Add(lastAnswers); s.unanswered.Load() > 0 && time.Now().Before(end); {
				time.Sleep(10 * time.Millisecond)
			}
			s.ended(err)
			return nil, 0, err
		}
		if _, call := message.(*jsonrpc2.Call); call {
			s.unanswered.Add(1)
		}
		if message != nil {
			return message, 0, nil
		}
	}
}

// next returns nil for a frame that it has refused.
func (s *stream) next(ctx context.Context) (jsonrpc2.Message, error) {
	length, err := s.header()
	if err != nil {
		return nil, err
	}
	if length > MaxFrameBytes {
		return nil, s.skip(ctx, length)
	}
	frame := make([]byte, length)
	if _, err := io.ReadFull(s.in, frame); err != nil {
		return nil, io.EOF
	}
	if err := chat.CheckNesting(frame); err != nil {
		return nil, s.refuse(ctx, frame, jsonrpc2.InvalidRequest, "the request was refused: "+err.Error())
	}
	if !gjson.ValidBytes(frame) {
		return nil, s.refuse(ctx, frame, jsonrpc2.ParseError, "the request is not valid JSON: check that Content-Length counts its bytes")
	}
	message, err := jsonrpc2.DecodeMessage(frame)
	if err != nil {
		return nil, s.refuse(ctx, frame, jsonrpc2.InvalidRequest, "send one JSON-RPC 2.0 message a frame: "+err.Error())
	}
	return message, nil
}

func (s *stream) header() (int, error) {
	length := -1
	for {
		line, err := s.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return 0, errHeader
		} else if err != nil {
			return 0, io.EOF
		}
		name, value, isField := strings.Cut(strings.TrimPrefix(strings.TrimSpace(string(line)), "\uFEFF"), ":")
		switch {
		case name == "" && length >= 0:
			return length, nil
		case name == "":
		case !isField || strings.HasPrefix(name, "{"):
			return 0, errHeader
		case strings.EqualFold(name, "Content-Length"):
			length, err = strconv.Atoi(strings.TrimSpace(value))
			if err != nil || length < 0 {
				return 0, errHeader
			}
		}
	}
}

// skip passes over a frame that is too large, refusing it as soon as its id is known.
func (s *stream) skip(ctx context.Context, length int) error {
	message := fmt.Sprintf("the request has %d MB and the limit is %d MB: send its messages in several appends", length>>20, MaxFrameBytes>>20)
	start, _ := s.in.Peek(idReach)
	early := leadingID.Match(start)
	if early {
		if err := s.refuse(ctx, start, jsonrpc2.InvalidRequest, message); err != nil {
			return err
		}
	}
	end := make([]byte, idReach)
	if _, err := s.in.Discard(length - idReach); err != nil {
		return io.EOF
	}
	if _, err := io.ReadFull(s.in, end); err != nil || early {
		return err
	}
	return s.refuse(ctx, end, jsonrpc2.InvalidRequest, message)
}

var (
	leadingID  = regexp.MustCompile(`^\s*\{[^{\[]*?"id"\s*:\s*(-?\d+|"[^"\\]*")\s*[,}]`)
	trailingID = regexp.MustCompile(`"id"\s*:\s*(-?\d+|"[^"\\]*")[^{}\[\]]*\}\s*$`)
)

func (s *stream) refuse(ctx context.Context, frame []byte, code jsonrpc2.Code, message string) error {
	match := leadingID.FindSubmatch(frame[:min(len(frame), idReach)])
	if match == nil {
		match = trailingID.FindSubmatch(frame[max(0, len(frame)-idReach):])
	}
	var id jsonrpc2.ID
	if match != nil {
		id = jsonrpc2.NewStringID(string(bytes.Trim(match[1], `"`)))
		if number, err := strconv.ParseInt(string(match[1]), 10, 64); err == nil {
			id = jsonrpc2.NewNumberID(number)
		}
	}
	s.unanswered.Add(1)
	_, err := s.Write(ctx, jsonrpc2.NewResponse(id, nil, jsonrpc2.NewError(code, message)))
	return err
}

// codec is encoding/json, which unlike the default lets a lone surrogate through.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error) {
	if raw, ok := value.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func (codec) Unmarshal(data []byte, into any) error { return json.Unmarshal(data, into) }
