package llmtest_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

const (
	user      = `{"role":"user","content":"Go."}`
	assistant = `{"role":"assistant","content":"Done."}`
	use       = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"ls","input":{}}]}`
	result    = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"ok"}]}`
	marked    = `{"role":"user","content":[{"type":"text","text":"Go.","cache_control":{"type":"ephemeral"}}]}`
	chatCall  = `{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"ls","arguments":"{}"}}]}`
	chatTool  = `{"role":"tool","tool_call_id":"a","content":""}`
	call      = `{"type":"function_call","call_id":"a","name":"ls","arguments":"{}"}`
	output    = `{"type":"function_call_output","call_id":"a","output":"ok"}`
	reasoning = `{"type":"reasoning","id":"rs_1","summary":[]}`
	piCall    = `{"role":"assistant","content":[{"type":"toolCall","id":"a","name":"ls","arguments":{}}]}`
	piResult  = `{"role":"toolResult","toolCallId":"a","content":[]}`
)

func body(api string, messages ...string) string {
	field := "messages"
	if api == llm.Responses {
		field = "input"
	}
	return fmt.Sprintf(`{"model":"m","max_tokens":100,%q:[%s]}`, field, strings.Join(messages, ","))
}

func TestFaultsNamesWhatAProviderWouldReject(t *testing.T) {
	type of = []string
	for _, c := range []struct {
		api      string
		messages []string
		want     string
	}{
		{llm.Anthropic, of{user, use, result, assistant}, ""},
		{llm.Anthropic, of{user, use}, ""},
		{llm.Anthropic, of{marked, marked, marked, marked}, ""},
		{llm.Anthropic, of{`{"role":"user","content":"\ud83d\ude00 \\ud83d"}`}, ""},
		{llm.Anthropic, of{`{"role":"user","content":"\ud83d!"}`}, "surrogate"},
		{llm.Anthropic, of{marked, marked, marked, marked, marked}, "cache_control"},
		{llm.Anthropic, of{}, "no messages"},
		{llm.Anthropic, of{assistant}, "first message"},
		{llm.Anthropic, of{result}, "no call"},
		{llm.Anthropic, of{user, use, user}, "no result"},
		{llm.Anthropic, of{user, use, result, use, result}, "twice"},
		{llm.Anthropic, of{user, use, strings.Replace(result, "[", `[{"type":"text","text":"Hi"},`, 1)}, "come first"},
		{llm.Anthropic, of{user, strings.Replace(use, "{}", `"x"`, 1)}, "not an object"},
		{llm.Anthropic, of{`{"role":"user","content":[{"type":"text","text":" "}]}`}, "empty"},
		{llm.Anthropic, of{`{"role":"user","content":[]}`}, "empty"},
		{llm.OpenAIChat, of{user, chatCall, chatTool, chatCall}, ""},
		{llm.OpenAIChat, of{user, chatTool}, "no call"},
		{llm.OpenAIChat, of{user, chatCall, user, chatTool}, "no result"},
		{llm.OpenAIChat, of{user, strings.Replace(chatCall, "{}", "{", 1)}, "not JSON"},
		{llm.OpenAIChat, of{user, `{"role":"assistant","content":null}`}, "empty"},
		{llm.Responses, of{user, reasoning, call, output, reasoning, assistant, user, call}, ""},
		{llm.Responses, of{user, output}, "no call"},
		{llm.Responses, of{user, call, user}, "no output"},
		{llm.Responses, of{user, reasoning, user}, "following item"},
		{"pi", of{user, piCall, piResult, piCall}, ""},
		{"pi", of{user, piResult}, "no call"},
		{"pi", of{user, piCall, user}, "no result"},
	} {
		got := strings.Join(llmtest.Faults(c.api, []byte(body(c.api, c.messages...))), "; ")
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s %v: got %q, want %q", c.api, c.messages, got, c.want)
		}
	}
}

func post(t *testing.T, server *llmtest.Server, body string) (int, string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/v1/messages", strings.NewReader(body))
	req.Header.Set("Anthropic-Version", "2023-06-01")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

func TestTheServerRejectsACallThatIsStillRunning(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	if status, _ := post(t, server, body(llm.Anthropic, user, use)); status != 400 || len(server.Rejections()) != 1 {
		t.Errorf("got status %d and rejections %q", status, server.Rejections())
	}
}

func TestTheWindowIsEnforcedAtTheProvidersOwnCount(t *testing.T) {
	request := llm.Request{Prompt: strings.Repeat(" word", 800), MaxTokens: 100}
	for _, api := range []string{llm.Anthropic, llm.OpenAIChat, llm.Responses} {
		for ratio, overflows := range map[float64]bool{1: false, 1.4: true} {
			server := llmtest.New(t, llmtest.Config{Window: 1000, Ratio: ratio})
			_, err := llm.NewClient(server.Endpoint(api)).Generate(t.Context(), request)
			if (err != nil) != overflows {
				t.Fatalf("%s at ratio %v: %v", api, ratio, err)
			}
			if err == nil {
				continue
			}
			if _, ok := llm.OverflowOf(err); !ok {
				t.Errorf("%s: %v is no overflow", api, err)
			}
		}
	}
}

func TestSignedThinkingHoldsOnlyUneditedAndUnderItsPrefix(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{BindThinking: true})
	server.Script(llmtest.Reply{Thinking: "Plan A.", Text: "Done."})
	_, text := post(t, server, body(llm.Anthropic, user))
	reply := gjson.Get(text, "{role,content}").Raw
	for history, want := range map[string]int{
		marked + "," + reply: 200,
		user + "," + strings.Replace(reply, "Plan A", "Plan B", 1): 400,
		`{"role":"user","content":"A summary."},` + reply:          400,
	} {
		if status, text := post(t, server, body(llm.Anthropic, history, user)); status != want {
			t.Errorf("%s: got %d %s", history, status, text)
		}
	}
}

func TestOnlyADeferredToolCanBeAddedUnderSignedThinking(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{BindThinking: true})
	server.Script(llmtest.Reply{Thinking: "Plan A.", Text: "Done."})
	_, text := post(t, server, body(llm.Anthropic, user))
	next := body(llm.Anthropic, user, gjson.Get(text, "{role,content}").Raw, user)
	for isDeferred, want := range map[string]int{"true": 200, "false": 400} {
		tools := `{"tools":[{"name":"search","input_schema":{"type":"object"},"defer_loading":` + isDeferred + `}],`
		if status, text := post(t, server, strings.Replace(next, "{", tools, 1)); status != want {
			t.Errorf("deferred %s: got %d %s", isDeferred, status, text)
		}
	}
}

func TestAnthropicsOwnSDKRebuildsTheStreamedMessage(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Thinking: "Hmm.", Text: "Looking.", Calls: []llmtest.Call{{Name: "read", Arguments: `{"path":"a"}`}}})
	service := anthropic.NewMessageService(option.WithBaseURL(server.URL))
	stream := service.NewStreaming(t.Context(), anthropic.MessageNewParams{
		Model: "m", MaxTokens: 100, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Go."))},
	})
	defer stream.Close()
	var message anthropic.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	blocks := message.Content
	if stream.Err() != nil || len(blocks) != 3 || blocks[0].Signature == "" || blocks[1].Text != "Looking." ||
		string(blocks[2].Input) != `{"path":"a"}` || message.StopReason != "tool_use" {
		t.Errorf("got %s and %v", message.RawJSON(), stream.Err())
	}
}
