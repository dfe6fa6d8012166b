// Package llm knows the model providers: their catalogue, their usage reports, their overflow errors, and how to
// ask them for one piece of text. It reads no key and no address from the environment. All of it is safe for concurrent use.
package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// The wire formats that an Endpoint can speak.
const (
	Anthropic  = "anthropic"
	OpenAIChat = "openai-chat"
	Responses  = "responses"
)

// Request asks for one reply to one prompt, with no tools.
type Request struct {
	System, Prompt string
	// MaxTokens caps the output, reasoning included.
	MaxTokens int
}

// Stop says why a model stopped writing.
type Stop string

// The reasons to stop. The zero value is a normal end.
const (
	Finished   Stop = ""
	CutOff     Stop = "cut off"
	Refused    Stop = "refused"
	CalledTool Stop = "called a tool"
)

// Reply is a model's answer.
type Reply struct {
	Text string
	// Usage is zero when the server reported none.
	Usage Usage
	Stop  Stop
	// Reasoned tells that the model also wrote reasoning, which is not in Text.
	Reasoned bool
}

// Client makes one attempt at a reply. Beside an error it returns whatever had arrived, so that it can be billed.
type Client interface {
	Generate(ctx context.Context, r Request) (Reply, error)
}

// Endpoint is a model at an address.
type Endpoint struct {
	// API is Anthropic, OpenAIChat or Responses.
	API string
	// BaseURL defaults to the provider's own. Anthropic's may end in /v1 or not.
	BaseURL, Model, Key string
	// Header is added to each request, and wins over Key.
	Header http.Header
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
	base, err := c.base()
	if err != nil {
		return Reply{}, err
	}
	x := &exchange{client: c, base: base}
	var reply Reply
	switch c.API {
	case Anthropic:
		reply, err = x.anthropic(ctx, r)
	case OpenAIChat:
		reply, err = x.chat(ctx, r)
	case Responses:
		reply, err = x.responses(ctx, r)
	default:
		return Reply{}, fmt.Errorf("%q is not a model API: use %s, %s or %s", c.API, Anthropic, OpenAIChat, Responses)
	}
	if err != nil {
		return reply, x.explain(ctx, err)
	}
	// llama.cpp's Responses API calls a reply complete when the cap has ended it.
	if c.API == Responses && reply.Stop == Finished && r.MaxTokens > 0 && reply.Usage.Output == r.MaxTokens {
		reply.Stop = CutOff
	}
	return reply, nil
}

func (c *client) base() (*url.URL, error) {
	address := c.BaseURL
	switch {
	case address != "":
	case c.API == Anthropic:
		address = "https://api.anthropic.com"
	default:
		address = "https://api.openai.com/v1"
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The address is not quoted: it may hold a password.
		return nil, errors.New("the model's base URL is not an http or https address, such as http://localhost:11434/v1")
	}
	return base, nil
}

// stop records a stop reason, in any API's words.
func (r *Reply) stop(reason string) {
	switch strings.ToLower(reason) {
	case "max_tokens", "max_output_tokens", "length", "model_length", "model_context_window_exceeded", "pause_turn",
		"error", "abort", "insufficient_system_resource":
		r.Stop = CutOff
	case "refusal", "content_filter", "safety", "recitation", "sensitive":
		r.Stop = Refused
	case "tool_use", "tool_calls", "function_call":
		r.Stop = CalledTool
	}
}
