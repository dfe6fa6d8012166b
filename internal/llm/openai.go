package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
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

	var reply Reply
	if x.plain.Exists() {
		reply.addChoice(x.plain, "message")
		return reply, x.whole("choices.0.message")
	}
	for ended := false; ; {
		data, err := stream.RecvRaw()
		switch chunk := gjson.ParseBytes(data); {
		case chunk.Get("error").Type != gjson.Null:
			return reply, x.reported(chunk.Raw)
		case err == nil:
			reply.addChoice(chunk, "delta")
			ended = ended || chunk.Get("choices.0.finish_reason").Str != ""
		case ended, errors.Is(err, io.EOF) && x.sawDone() && reply.Text != "":
			return reply, nil
		default:
			return reply, brokenBy(err)
		}
	}
}

// sawDone tells the stream's end marker from a dropped connection; the SDK reports both as io.EOF.
func (x *exchange) sawDone() bool {
	return bytes.HasSuffix(bytes.TrimSpace(x.streamed.Bytes()), []byte("[DONE]"))
}

func brokenBy(err error) error {
	if errors.Is(err, io.EOF) {
		return errUnfinished
	}
	return err
}

// addChoice adds a completion, or one chunk of it.
func (r *Reply) addChoice(completion gjson.Result, field string) {
	if usage := usageOf(completion.Get("usage")); usage != (Usage{}) {
		r.Usage = usage
	}
	message := completion.Get("choices.0." + field)
	content := message.Get("content")
	r.Text += content.Str
	if content.IsArray() {
		for _, part := range content.Array() {
			r.addBlock(part)
		}
	}
	r.Reasoned = r.Reasoned || message.Get("reasoning_content").Str != "" || message.Get("reasoning").Str != ""
	if refusal := message.Get("refusal").Str; refusal != "" {
		r.Text, r.Stop = r.Text+refusal, Refused
	}
	if message.Get("tool_calls.0").Exists() {
		r.Stop = CalledTool
	}
	r.stop(completion.Get("choices.0.finish_reason").Str)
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

	if x.plain.Exists() {
		return replyOf(x.plain, nil), x.whole("output")
	}
	var text strings.Builder
	var items []gjson.Result
	for {
		data, err := stream.RecvRaw()
		if err != nil {
			return Reply{Text: text.String()}, brokenBy(err)
		}
		event := gjson.ParseBytes(data)
		switch openai.ResponseStreamEventType(event.Get("type").Str) {
		case openai.ResponseStreamEventOutputTextDelta:
			text.WriteString(event.Get("delta").Str)
		case openai.ResponseStreamEventOutputItemDone:
			items = append(items, event.Get("item"))
		case openai.ResponseStreamEventError:
			return Reply{Text: text.String()}, x.reported(event.Raw)
		case openai.ResponseStreamEventFailed:
			return Reply{Text: text.String(), Usage: usageOf(event.Get("response.usage"))}, x.reported(event.Get("response.error").Raw)
		case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete:
			reply := replyOf(event.Get("response"), items)
			reply.Text = cmp.Or(reply.Text, text.String())
			return reply, nil
		}
	}
}

// replyOf reads a finished response. Some servers leave out of it the items that they have streamed.
func replyOf(response gjson.Result, streamed []gjson.Result) Reply {
	reply := Reply{Usage: usageOf(response.Get("usage"))}
	items := response.Get("output").Array()
	if len(items) == 0 {
		items = streamed
	}
	for _, item := range items {
		switch kind := item.Get("type").Str; {
		case kind == "reasoning":
			reply.Reasoned = true
		case strings.HasSuffix(kind, "_call"):
			reply.Stop = CalledTool
		case item.Get("phase").Str != "commentary":
			for _, part := range item.Get("content").Array() {
				reply.Text += part.Get("text").Str + part.Get("refusal").Str
				reply.stop(part.Get("type").Str)
			}
		}
	}
	if status := response.Get("status").Str; status != "" && status != "completed" {
		reply.Stop = CutOff
		reply.stop(response.Get("incomplete_details.reason").Str)
	}
	return reply
}
