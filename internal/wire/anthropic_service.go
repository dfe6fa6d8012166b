package wire

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// vertexClaude is how Vertex serves Claude: the model is in the path, and counting is a model of its own.
var vertexClaude = regexp.MustCompile(`^(.*/publishers/anthropic)/models/([^/:]+):(rawPredict|streamRawPredict)$`)

func (anthropic) route(path string) (Route, bool) {
	match := vertexClaude.FindStringSubmatch(path)
	switch {
	case match != nil && match[2] == "count-tokens":
		return Route{Base: match[1], Counts: true}, true
	case match != nil:
		return Route{Base: match[1], Model: match[2], Streams: match[3] == "streamRawPredict"}, true
	case strings.Contains(path, "/threads/"): // OpenAI's threads have messages too
		return Route{}, false
	}
	return routeByEnding(path, "/messages", "/count_tokens")
}

func (anthropic) readRequest(r *Request) error {
	if r.Field("thread").Get("type").Str == "continue" {
		return ErrServerState
	}
	r.readCommonFields()
	return r.readHistory()
}

func (a anthropic) readReply(r *Reply, event gjson.Result) {
	switch typeOf(event) {
	case "message_start":
		r.Greetings++
		a.addUsage(r, event.Get("message.usage"))
		// The output is counted only at the end.
		delete(r.usage, "output_tokens")
	case "content_block_start":
		r.addBlock(event.Get("content_block"))
	case "content_block_delta":
		r.say(event.Get("delta.text").Str)
	case "message_delta":
		a.addUsage(r, event.Get("usage"))
		r.stop(event.Get("delta.stop_reason").Str)
		r.Complete = r.Ended
	case "message_stop":
		r.Ended, r.Complete = true, true
	default:
		for _, block := range event.Get("content").Array() {
			r.addBlock(block)
		}
		a.addUsage(r, event.Get("usage"))
		r.stop(event.Get("stop_reason").Str)
		r.Ended = r.Ended || event.Get("content").Exists()
	}
	r.Begun = r.Begun || chat.First(event, "index", "content_block", "delta.type").Exists()
}

// addUsage passes over a sum of several model calls, unless it comes with its parts.
func (anthropic) addUsage(r *Reply, usage gjson.Result) {
	if !ranServerTools(usage) || usage.Get("iterations").IsArray() {
		r.addUsage(usage)
	}
}
