package llm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

const (
	// A streamed token takes up to 300 bytes of events, so this is far above any real reply.
	maxReplyBytes = 64 << 20
	maxErrorBytes = 64 << 10
	maxRedirects  = 5
)

var (
	errUnfinished = errors.New("the stream ended before the reply did")

	// These describe one particular body or connection, so they can't be borrowed from another request.
	perRequestHeaders = map[string]bool{
		"Accept": true, "Accept-Encoding": true, "Connection": true, "Content-Encoding": true, "Content-Length": true,
		"Content-Type": true, "Expect": true, "Host": true, "Idempotency-Key": true, "Transfer-Encoding": true, "Upgrade": true,
	}
)

// do sends a request with the endpoint's headers.
func (e Endpoint) do(req *http.Request) (*http.Response, error) {
	for name, values := range e.Header {
		if name = http.CanonicalHeaderKey(name); !perRequestHeaders[name] {
			req.Header[name] = values
		}
	}
	return (&http.Client{Transport: e.Transport, CheckRedirect: stayOnHost}).Do(req)
}

// stayOnHost keeps the key and the conversation from going anywhere but where the user said.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Host != first.Host || first.Scheme == "https" && next.URL.Scheme != "https" || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// exchange is one call's HTTP traffic. It sits under the SDKs, so that headers, redirects and failures are
// treated alike in every API.
type exchange struct {
	*client
	base *url.URL

	// plain is the body, from a server that answered in one piece though a stream was asked for.
	plain []byte
	// streamed is the event stream so far.
	streamed bytes.Buffer
}

// root is the base URL as the SDKs want it: they append a path to it as text.
func (x *exchange) root() string {
	root := *x.base
	root.RawQuery, root.Fragment = "", ""
	return strings.TrimRight(root.String(), "/")
}

// Do implements the HTTP client interface of both SDKs.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	for {
		applied := x.quirks()
		resp, err := x.send(req, x.adapt(body, applied))
		if err != nil {
			return nil, x.unreachable(err)
		}
		if resp.StatusCode/100 == 2 {
			return x.open(resp)
		}
		text, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBytes))
		resp.Body.Close()
		if !x.learn(resp.StatusCode, string(text), applied) {
			return nil, x.rejection(resp, string(text))
		}
	}
}

func (x *exchange) send(model *http.Request, body []byte) (*http.Response, error) {
	target := *model.URL
	target.RawQuery = x.base.RawQuery
	req, err := http.NewRequestWithContext(model.Context(), model.Method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = model.Header.Clone()
	return x.do(req)
}

// open tells a stream from plain JSON by its first byte, as servers mislabel both. The SDK sees plain JSON as an empty stream.
func (x *exchange) open(resp *http.Response) (*http.Response, error) {
	body := bufio.NewReader(io.LimitReader(resp.Body, maxReplyBytes))
	first, _ := body.Peek(1)
	for len(first) == 1 && first[0] <= ' ' {
		_, _ = body.Discard(1)
		first, _ = body.Peek(1)
	}
	switch string(first) {
	case "<":
		resp.Body.Close()
		return nil, x.wrongFormat()
	case "{":
		text, _ := io.ReadAll(body)
		if !chat.IsJSON(string(text)) {
			resp.Body.Close()
			return nil, errUnfinished
		}
		x.plain = text
	}
	resp.Header.Set("Content-Type", "text/event-stream")
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.TeeReader(body, &x.streamed), resp.Body}
	return resp, nil
}

// explain turns whatever an SDK returned into an *Error, or into the context's error.
func (x *exchange) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	// The SDKs keep an error event to themselves.
	streamed := wire.Format(x.API).NewReply()
	for line := range bytes.Lines(x.streamed.Bytes()) {
		_, data, _ := bytes.Cut(line, []byte(":"))
		streamed.Read(data)
	}
	if streamed.Failure != "" {
		return x.errorInReply(streamed.Failure)
	}
	return &Error{
		Message:   x.scrub(fmt.Sprintf("the reply from %s broke off: %v", x.base.Host, err)),
		Retryable: true,
		Started:   true,
	}
}
