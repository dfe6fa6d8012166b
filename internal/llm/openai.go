package llm

import (
	"cmp"
	"context"
	"errors"
	"math"

	"condenser/internal/wire"

	"github.com/sashabaranov/go-openai"
)

// The Responses API refuses a lower cap.
const minResponsesMaxTokens = 16

func (x *exchange) openAI() *openai.Client {
	config := openai.DefaultConfig(x.Key)
	config.BaseURL, config.HTTPClient = x.root(), x
	// A busy server may send any number of keep-alive comments; the caller's deadline bounds the wait.
	config.EmptyMessagesLimit = math.MaxInt32
	return openai.NewClientWithConfig(config)
}

func (x *exchange) chat(ctx context.Context, r Request) (Reply, error) {
	var messages []openai.ChatCompletionMessage
	if r.System != "" {
		messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: r.System})
	}
	stream, err := x.openAI().CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{
		Model:               x.Model,
		Messages:            append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: r.Prompt}),
		MaxCompletionTokens: r.MaxTokens,
		StreamOptions:       &openai.StreamOptions{IncludeUsage: true},
	})
	if errors.Is(err, openai.ErrChatCompletionInvalidModel) {
		return Reply{}, &Error{Message: x.Model + " is not a chat model"}
	}
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()

	return x.gather(stream.RecvRaw)
}

func (x *exchange) responses(ctx context.Context, r Request) (Reply, error) {
	// Codex's back end insists on instructions, a list as input, a stream, and no storing.
	request := openai.CreateResponseRequest{
		Model:        x.Model,
		Instructions: cmp.Or(r.System, "Answer the user."),
		Input: []openai.ResponseInputMessage{{
			Type: "message", Role: "user", Content: []openai.ResponseInputText{{Type: "input_text", Text: r.Prompt}},
		}},
		Store: new(false),
	}
	if r.MaxTokens > 0 {
		request.MaxOutputTokens = max(r.MaxTokens, minResponsesMaxTokens)
	}
	stream, err := x.openAI().CreateResponseStream(ctx, request)
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()

	reply, err := x.gather(stream.RecvRaw)
	// llama.cpp calls a reply complete when the cap has ended it.
	if reply.Stop == wire.Finished && r.MaxTokens > 0 && reply.Usage.Output == r.MaxTokens {
		reply.Stop = wire.CutOff
	}
	return reply, err
}
