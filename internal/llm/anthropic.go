package llm

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// Anthropic alone requires a cap on the output; every Claude model allows this one.
const defaultAnthropicMaxTokens = 4096

func (x *exchange) anthropic(ctx context.Context, r Request) (Reply, error) {
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(x.root(), "/v1") + "/"),
		option.WithHTTPClient(claudeHost{x}),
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

	return x.gather(func() ([]byte, error) {
		if !stream.Next() {
			return nil, cmp.Or(stream.Err(), io.EOF)
		}
		return []byte(stream.Current().RawJSON()), nil
	})
}
