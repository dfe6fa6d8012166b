package llm

import (
	"cmp"
	"context"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"
)

// Anthropic alone requires a cap on the output; every Claude model allows this one.
const defaultAnthropicMaxTokens = 4096

func (x *exchange) anthropic(ctx context.Context, r Request) (Reply, error) {
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(x.root(), "/v1") + "/"),
		option.WithHTTPClient(x),
		option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
	}
	if x.Key != "" {
		options = append(options, option.WithAPIKey(x.Key))
	}
	params := anthropic.MessageNewParams{
		Model:     x.Model,
		MaxTokens: int64(cmp.Or(r.MaxTokens, defaultAnthropicMaxTokens)),
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(r.Prompt))},
	}
	if r.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: r.System}}
	}
	// Unlike anthropic.NewClient, a bare service looks for no credentials.
	service := anthropic.NewMessageService(options...)
	stream := service.NewStreaming(ctx, params)
	defer stream.Close()

	var reply Reply
	ended := false
	for stream.Next() {
		event := gjson.Parse(stream.Current().RawJSON())
		switch event.Get("type").Str {
		case "message_start":
			reply.Usage = usageOf(event.Get("message.usage"))
			// The output is counted only at the end.
			reply.Usage.Output = 0
		case "content_block_start":
			reply.addBlock(event.Get("content_block"))
		case "content_block_delta":
			reply.Text += event.Get("delta.text").Str
		case "message_delta":
			final := usageOf(event.Get("usage"))
			if final.Input >= reply.Usage.Input {
				reply.Usage = final
			}
			reply.Usage.Output = final.Output
			reason := event.Get("delta.stop_reason").Str
			reply.stop(reason)
			ended = ended || reason != ""
		case "message_stop":
			return reply, nil
		}
	}
	switch {
	case x.plain.Exists():
		for _, block := range x.plain.Get("content").Array() {
			reply.addBlock(block)
		}
		reply.Usage = usageOf(x.plain.Get("usage"))
		reply.stop(x.plain.Get("stop_reason").Str)
		return reply, x.whole("content")
	case ended:
		return reply, nil
	}
	return reply, cmp.Or(stream.Err(), errUnfinished)
}

func (r *Reply) addBlock(block gjson.Result) {
	switch block.Get("type").Str {
	case "text":
		r.Text += block.Get("text").Str
	case "thinking", "redacted_thinking":
		r.Reasoned = true
	case "tool_use":
		r.Stop = CalledTool
	}
}
