package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"condenser/internal/llm"
	"condenser/internal/tokens"
)

type object = map[string]any

// answer is one reply on its way to the client.
type answer struct {
	Reply
	server  *Server
	request Request
	w       http.ResponseWriter
	gone    <-chan struct{}
	usage   llm.Usage
	// ranOut tells that the reply reached the end of the window.
	ranOut bool
	// events counts those sent.
	events int
}

func (s *Server) newAnswer(w http.ResponseWriter, r *http.Request, request Request, reply Reply) *answer {
	written := reply.Thinking + reply.Text
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		call := &reply.Calls[i]
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", request.Number, i))
		call.Arguments = cmp.Or(call.Arguments, "{}")
		written += call.Name + call.Arguments
	}
	a := &answer{Reply: reply, server: s, request: request, w: w, gone: r.Context().Done()}
	a.usage = llm.Usage{Input: request.Tokens, Output: scale(tokens.Count(written), s.config.Ratio)}
	if limit := request.MaxTokens; limit > 0 && a.usage.Output > limit && len(reply.Calls) == 0 {
		room := int(float64(limit)/s.config.Ratio) - tokens.Count(reply.Thinking)
		a.Text, a.CutOff, a.usage.Output = tokens.Head(reply.Text, max(room, 0)), true, limit
	}
	a.runOut()
	if reply.Usage != nil {
		a.usage = *reply.Usage
	}
	return a
}

func (a *answer) write() {
	if a.Delay > 0 {
		elapsed := make(chan struct{})
		defer time.AfterFunc(a.Delay, func() { close(elapsed) }).Stop()
		a.hold(elapsed)
	}
	a.hold(a.Stall)
	maps.Copy(a.w.Header(), a.Header)

	whole, stream := a.chatCompletion, a.streamChat
	switch a.request.API {
	case llm.Anthropic:
		whole, stream = a.anthropicMessage, a.streamAnthropic
	case llm.Responses:
		whole, stream = a.response, a.streamResponse
	case llm.Gemini:
		whole, stream = a.geminiResponse, a.streamGemini
	}
	switch {
	case a.Status != 0:
		writeError(a.w, a.request.API, a.Reply)
	case a.request.Counts:
		writeJSON(a.w, object{"input_tokens": a.request.Tokens, "totalTokens": a.request.Tokens})
	case a.request.Stream && !a.server.config.NoStream:
		a.w.Header().Set("Content-Type", "text/event-stream")
		stream()
	case a.StreamError != "":
		writeError(a.w, a.request.API, Reply{Status: 500, Body: errorBody(a.request.API, 500, a.StreamError, "")})
	case a.Broken:
		text := encode(whole())
		a.send(text[:len(text)/2])
		panic(http.ErrAbortHandler)
	default:
		writeJSON(a.w, whole())
	}
}

// hold waits for a release, and gives the answer up if the client or the test ends first.
func (a *answer) hold(release <-chan struct{}) {
	if release == nil {
		return
	}
	select {
	case <-release:
		return
	case <-a.gone:
		a.server.update(func() { a.server.requests[a.request.Number-1].Cancelled = true })
	case <-a.server.closing:
	}
	panic(http.ErrAbortHandler)
}

// pieces streams text in two deltas. Scripted mishaps strike between them; it reports false if the stream is over.
func (a *answer) pieces(text string, delta func(string), fail func()) bool {
	runes := []rune(text)
	half := (len(runes) + 1) / 2
	delta(string(runes[:half]))
	a.hold(a.Pause)
	switch {
	case a.Broken:
		panic(http.ErrAbortHandler)
	case a.StreamError != "":
		fail()
		return false
	}
	delta(string(runes[half:]))
	return true
}

// speaks tells whether the reply has a text part.
func (a *answer) speaks() bool {
	return a.Text != "" || a.Broken || a.StreamError != "" || a.Pause != nil
}

func (a *answer) event(name string, data object) {
	data["type"] = name
	if a.request.API == llm.Responses {
		data["sequence_number"] = a.events
	}
	a.events++
	a.send("event: " + name + "\ndata: " + encode(data) + "\n\n")
}

func (a *answer) send(text string) {
	_, _ = io.WriteString(a.w, text)
	_ = http.NewResponseController(a.w).Flush()
}

// ending picks the API's word for why the reply stopped.
func (a *answer) ending(finished, cutOff, refused, called string) string {
	switch {
	case a.ranOut:
		return "model_context_window_exceeded"
	case a.CutOff:
		return cutOff
	case a.Refusal:
		return refused
	case len(a.Calls) > 0:
		return called
	}
	return finished
}

func (a *answer) id(prefix string) string { return fmt.Sprintf("%s%d", prefix, a.request.Number) }

// with returns a copy of base with some fields changed.
func with(base, changes object) object {
	changed := maps.Clone(base)
	maps.Copy(changed, changes)
	return changed
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, encode(value))
}
