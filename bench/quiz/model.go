package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"condenser/internal/agent"
	"condenser/internal/llm"
	"condenser/internal/wholefile"
)

const (
	attempts    = 3
	callTimeout = 30 * time.Minute
)

// model is the endpoint behind a cache of its replies. It is safe for concurrent use.
type model struct {
	options
	client llm.Client
}

func newModel(o options) (*model, error) {
	api := map[string]string{"openai": llm.OpenAIChat, "anthropic": llm.Anthropic}[o.provider]
	if api == "" {
		return nil, fmt.Errorf("%q is no provider: give -provider openai or anthropic", o.provider)
	}
	if o.url == "" { // a provider's usual key goes to no other server
		o.keyEnv = cmp.Or(o.keyEnv, strings.ToUpper(o.provider)+"_API_KEY")
	}
	endpoint := llm.Endpoint{API: api, BaseURL: o.url, Model: o.model, Key: os.Getenv(o.keyEnv), Transport: agent.Transport()}
	if o.keyEnv != "" && (endpoint.Key == "" || endpoint.UsesSubscription()) {
		// The name is not quoted: the user may have given the key in its place.
		return nil, errors.New("there is no API key: export one, and give -key-env the name of its variable")
	}
	if err := os.MkdirAll(o.cache, 0o700); err != nil {
		return nil, fmt.Errorf("%w: give -cache a folder that can be written to", err)
	}
	return &model{o, llm.NewClient(endpoint)}, nil
}

// ask makes a fresh call, unless the cache has its reply. A reply that is not usable is asked for again, and never cached.
func (m *model) ask(ctx context.Context, system, prompt string, usable func(string) bool) (string, error) {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", []string{m.provider, m.url, m.model, fmt.Sprint(m.maxOutput), system, prompt}))
	path := filepath.Join(m.cache, fmt.Sprintf("%x.txt", hash))
	if cached, err := os.ReadFile(path); err == nil && usable(string(cached)) {
		return string(cached), nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		reply, err := m.client.Generate(ctx, llm.Request{System: system, Prompt: prompt, MaxTokens: m.maxOutput})
		if _, afterReasoning, found := strings.Cut(reply.Text, "</think>"); found {
			reply.Text = afterReasoning
		}
		failure, _ := errors.AsType[*llm.Error](err)
		switch {
		case err == nil && usable(reply.Text):
			return reply.Text, writeWhole(path, []byte(reply.Text))
		case err == nil && attempt == attempts:
			return "", fmt.Errorf("%d replies were not in the form asked for, the last being %.200q: raise -max-output if it is cut off, or use a stronger model", attempts, reply.Text)
		case err == nil: // ask again at once
		case failure == nil || !failure.Retryable || attempt == attempts:
			return "", fmt.Errorf("the call to the model failed: %w", err)
		default:
			select {
			case <-time.After(cmp.Or(failure.RetryAfter, time.Duration(attempt)*time.Second)):
			case <-ctx.Done():
			}
		}
	}
}

func hasWords(reply string) bool { return strings.TrimSpace(reply) != "" }

// askList asks for a JSON list of count valid items. Prose or a code fence may surround it.
func askList[T any](ctx context.Context, m *model, system, prompt string, count int, valid func(T) bool) (items []T, err error) {
	prompt += fmt.Sprintf("\n\nReply with nothing but a JSON list of %d items.", count)
	_, err = m.ask(ctx, system, prompt, func(reply string) bool {
		items = nil
		start := max(strings.Index(reply, "["), 0)
		isUsable := json.NewDecoder(strings.NewReader(reply[start:])).Decode(&items) == nil && len(items) == count
		for _, item := range items {
			isUsable = isUsable && valid(item)
		}
		return isUsable
	})
	return items, err
}

// writeWhole leaves no part of a file behind under its name, if the run is killed.
func writeWhole(path string, data []byte) error {
	if err := wholefile.Write(path, data, 0o600); err != nil {
		return fmt.Errorf("%w: give -cache a folder that can be written to", err)
	}
	return nil
}
