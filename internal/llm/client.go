// Package llm knows the model providers: their catalogue, their usage reports, their overflow errors, and how to
// ask them for one piece of text. It calls only the endpoint that it is given, and reads no key and no address from the environment.
//
// All of it is safe for concurrent use. Its one lock, client.mu, guards the quirks that a client has learned of its
// server, and is never held during a call.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"condenser/internal/agent/launch"
	"condenser/internal/wire"
)

// The wire formats that an Endpoint can speak.
const (
	Anthropic  = string(wire.Anthropic)
	OpenAIChat = string(wire.OpenAIChat)
	Responses  = string(wire.Responses)
	Gemini     = string(wire.Gemini)
)

// callers holds how each is called, and its maker's own address.
var callers = map[string]struct {
	call    func(*exchange, context.Context, Request) (Reply, error)
	address string
}{
	Anthropic:  {(*exchange).anthropic, launch.AnthropicURL},
	OpenAIChat: {(*exchange).chat, launch.OpenAIURL},
	Responses:  {(*exchange).responses, launch.OpenAIURL},
	Gemini:     {(*exchange).gemini, launch.GeminiURL + "/v1beta"},
}

// Request asks for one reply to one prompt, with no tools.
type Request struct {
	System, Prompt string
	// FollowUp, if set, asks the same of a model that has just been sent the task's own request. Only an agent's plugin can use it.
	FollowUp string
	// MaxTokens caps the output, reasoning included.
	MaxTokens int
}

// Usage is a provider's own count for one call.
type Usage = wire.Usage

// Reply is a model's answer.
type Reply struct {
	Text string
	// Usage is zero when the server reported none.
	Usage Usage
	Stop  wire.Stop
	// Reasoned tells that the model also wrote reasoning, which is not in Text.
	Reasoned bool
}

// Client makes one attempt at a reply. Beside an error it returns whatever had arrived, so that it can be billed.
type Client interface {
	Generate(ctx context.Context, r Request) (Reply, error)
}

// Endpoint is a model at an address.
type Endpoint struct {
	// API is one of the wire formats above.
	API string
	// BaseURL defaults to the provider's own. Anthropic's may end in /v1 or not.
	BaseURL, Model, Key string
	// Header is added to each request, and wins over Key.
	Header http.Header
	// OwnClient marks an endpoint that serves its maker's own client alone.
	OwnClient bool
	// Transport is the way there. Nil is Go's default.
	Transport http.RoundTripper
}

// NewClient returns a client for the endpoint. A bad endpoint is reported by Generate.
func NewClient(e Endpoint) Client {
	e.Header, e.Key = e.Header.Clone(), strings.TrimSpace(e.Key)
	return &client{Endpoint: e}
}

type client struct {
	Endpoint

	mu sync.Mutex
	// learned holds the quirks that this server has shown.
	learned []*quirk
}

func (c *client) Generate(ctx context.Context, r Request) (Reply, error) {
	caller, known := callers[c.API]
	if !known {
		return Reply{}, fmt.Errorf("%q is not a model API: use one of %v", c.API, slices.Sorted(maps.Keys(callers)))
	}
	base, err := parseBase(cmp.Or(c.BaseURL, caller.address))
	if err != nil {
		return Reply{}, err
	}
	x := &exchange{client: c, base: base}
	reply, err := caller.call(x, ctx, r)
	if err != nil {
		return reply, x.explain(ctx, err)
	}
	return reply, nil
}

func parseBase(address string) (*url.URL, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The address is not quoted: it may hold a password.
		return nil, errors.New("the model's base URL is not an http or https address, such as http://localhost:11434/v1")
	}
	return base, nil
}
