package wire_test

import (
	"encoding/json"
	"testing"

	"condenser/internal/chat"
	"condenser/internal/fuzzing"
	"condenser/internal/wire"
)

var servedFormats = []wire.Format{wire.Anthropic, wire.OpenAIChat, wire.Responses, wire.Gemini}

func FuzzRequestBody(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Start: `{"messages":[`, Middle: "["},
		{Start: `{"tools":`, Middle: `{"a":`},
		{Start: `{"messages":[`, Middle: `{"role":"user","content":"§"},`, End: `{"role":"user","content":""}]}`},
		{Start: `{"messages":[`, Middle: `{"role":"assistant","content":[{"type":"tool_use","id":"§"}]},`, End: `{"role":"user","content":"a"}]}`},
		{Start: `{"messages":[{"role":"user","content":[`, Middle: `{"type":"tool_result","tool_use_id":"§"},`, End: `"a"]}]}`},
		{Start: `{"messages":[{"role":"user","content":[`, Middle: `{"type":"text","text":"word §","cache_control":{}},`, End: `"a"]}]}`},
		{Start: `{"messages":[{"role":"assistant","tool_calls":[{"id":"a","function":{"arguments":"{\"a\":`, Middle: "[", End: `"}}]}]}`},
		{Start: `{"messages":[`, Middle: `{"role":"tool","tool_call_id":"§","content":"a"},`, End: `{"role":"user","content":"a"}]}`},
		{Start: `{"input":[`, Middle: `{"type":"function_call","call_id":"§","name":"a"},`, End: `{"role":"user","content":"a"}]}`},
		{Start: `{"input":[`, Middle: `{"type":"reasoning","id":"§"},`, End: `{"role":"user","content":"a"}]}`},
		{Start: `{"contents":[{"role":"model","parts":[`, Middle: `{"functionCall":{"name":"a"}},`, End: `{}]},{"role":"user","parts":[{"text":"a"}]}]}`},
		{Start: `{"messages":[{"role":"user","content":"`, Middle: `\ud83d\\`, End: `"}]}`},
	}
	shorten := chat.Rewrite{Attachment: "gone", Text: func(chat.Kind, chat.Author, string) string { return "short" }}
	fuzzing.Texts(f, seeds, func(t *testing.T, body string) {
		for _, format := range servedFormats {
			request, err := wire.Route{Format: format}.ReadRequest([]byte(body))
			if err != nil {
				continue
			}
			messages, err := format.ParseAll(request.History)
			if err != nil {
				continue
			}
			for i, message := range messages {
				message.Identity()
				messages[i] = format.Rewrite(message, shorten)
			}
			messages = format.KeepNewestMarks(format.Mend(append(format.State(messages), messages...)), 1)
			for _, message := range messages {
				if !json.Valid(message.Raw) {
					t.Fatalf("%s: %.200s", format, message.Raw)
				}
			}
		}
	})
}

func FuzzReplyEvent(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Start: `{"usage":{"a":`, Middle: "["},
		{Start: `{"type":"message","content":[`, Middle: `{"type":"text","text":"§"},`, End: `{}],"usage":{"input_tokens":1}}`},
		{Start: `{"choices":[{"delta":{"content":"`, Middle: "a", End: `"}}]}`},
		{Start: `{"type":"response.completed","response":{"output":[`, Middle: `{"type":"message"},`, End: "{}]}}"},
		{Start: `{"candidates":[{"content":{"parts":[`, Middle: `{"text":"§"},`, End: "{}]}}]}"},
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, event string) {
		for _, format := range servedFormats {
			reply := format.NewReply()
			reply.Read([]byte(event))
			if usage := reply.Usage(); usage != nil && !json.Valid(usage) {
				t.Errorf("%s: the usage is %.200s", format, usage)
			}
		}
	})
}
