package llm_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
)

const key = "test-key-0123456789"

var hello = llm.Request{System: "Be brief.", Prompt: "Say hello.", MaxTokens: 100}

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range []string{llm.Anthropic, llm.OpenAIChat, llm.Responses} {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

func eachWire(t *testing.T, test func(t *testing.T, server *llmtest.Server, client llm.Client)) {
	eachAPI(t, func(t *testing.T, api string) {
		for name, plain := range map[string]bool{"streamed": false, "plain": true} {
			t.Run(name, func(t *testing.T) {
				server := llmtest.New(t, llmtest.Config{Key: key, NoStream: plain})
				test(t, server, llm.NewClient(server.Endpoint(api)))
			})
		}
	})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func failure(t *testing.T, client llm.Client) *llm.Error {
	t.Helper()
	var failed *llm.Error
	if reply, err := client.Generate(t.Context(), hello); !errors.As(err, &failed) {
		t.Fatalf("got %+v and %v, want an *llm.Error", reply, err)
	}
	return failed
}

func TestAReplyComesWithItsUsageAndWithoutItsReasoning(t *testing.T) {
	eachWire(t, func(t *testing.T, server *llmtest.Server, client llm.Client) {
		want := llm.Reply{Text: "Olá 👋 <b>", Reasoned: true, Usage: llm.Usage{Input: 9100, Output: 7, CacheRead: 9000}}
		server.Script(llmtest.Reply{Text: want.Text, Thinking: "Hmm.", Usage: &want.Usage})
		if got, err := client.Generate(t.Context(), hello); err != nil || got != want {
			t.Fatalf("got %+v and %v, want %+v", got, err, want)
		}
		if got := server.Wait(1); got.System != hello.System || got.Text != hello.Prompt || got.MaxTokens != hello.MaxTokens {
			t.Errorf("the server got %s", got.Body)
		}
	})
}

func TestAReplySaysWhyItStopped(t *testing.T) {
	eachWire(t, func(t *testing.T, server *llmtest.Server, client llm.Client) {
		for want, reply := range map[wire.Stop]llmtest.Reply{
			wire.CutOff:     {Text: strings.Repeat("word ", 500)},
			wire.Refused:    {Text: "No.", Refusal: true},
			wire.CalledTool: {Text: "Let me look.", Calls: []llmtest.Call{{Name: "read", Arguments: `{"path":"a"}`}}},
		} {
			server.Script(reply)
			if got, err := client.Generate(t.Context(), hello); err != nil || got.Stop != want {
				t.Errorf("got %q and %v, want %q", got.Stop, err, want)
			}
		}
	})
}

func TestAResponseThatFillsItsCapIsCutOffWhateverItClaims(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{})
	server.Script(llmtest.Reply{Text: "Goal: to", Usage: &llm.Usage{Input: 10, Output: hello.MaxTokens}})
	if got, err := llm.NewClient(server.Endpoint(llm.Responses)).Generate(t.Context(), hello); err != nil || got.Stop != wire.CutOff {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestHalfAReplyIsAnError(t *testing.T) {
	eachWire(t, func(t *testing.T, server *llmtest.Server, client llm.Client) {
		server.Script(llmtest.Reply{Text: "One two", Broken: true}, llmtest.Reply{Text: "One two", StreamError: "Overloaded"})
		if err := failure(t, client); !err.Retryable || !err.Started || !strings.Contains(err.Message, "broke off") {
			t.Errorf("a dropped connection gave %+v", *err)
		}
		if err := failure(t, client); !err.Retryable || !strings.Contains(err.Message, "Overloaded") {
			t.Errorf("an error event gave %+v", *err)
		}
	})
}

func TestErrorsSayWhetherToTryAgain(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server := llmtest.New(t, llmtest.Config{})
		for i, c := range []struct {
			reply llmtest.Reply
			retry bool
			after time.Duration
		}{
			{llmtest.Reply{Status: 400}, false, 0},
			{llmtest.Reply{Status: 401}, false, 0},
			{llmtest.Reply{Status: 429, Header: http.Header{"Retry-After": {"7"}}}, true, 7 * time.Second},
			{llmtest.Reply{Status: 429, Header: http.Header{"Retry-After-Ms": {"250"}}}, true, 250 * time.Millisecond},
			{llmtest.Reply{Status: 429, Body: `{"error":{"code":"insufficient_quota"}}`}, false, 0},
			{llmtest.Reply{Status: 502, Body: "<html>Bad gateway</html>"}, true, 0},
			{llmtest.Reply{Status: 529}, true, 0},
		} {
			server.Script(c.reply)
			err := failure(t, llm.NewClient(server.Endpoint(api)))
			if err.Status != c.reply.Status || err.Retryable != c.retry || err.RetryAfter != c.after || err.Started {
				t.Errorf("%+v gave %+v", c.reply, *err)
			}
			if sent := len(server.Requests()); sent != i+1 {
				t.Fatalf("%d attempts made %d requests", i+1, sent)
			}
		}
	})
}

func TestCancelEndsTheHTTPCall(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server := llmtest.New(t, llmtest.Config{})
		server.Script(llmtest.Reply{Text: "One two", Pause: make(chan struct{})})
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() {
			_, err := llm.NewClient(server.Endpoint(api)).Generate(ctx, hello)
			done <- err
		}()
		server.Wait(1)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		server.WaitCancelled(1)
	})
}

func TestNoKeyShowsInAnError(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server := llmtest.New(t, llmtest.Config{Key: "another"})
		closed := httptest.NewServer(nil)
		closed.Close()
		for _, endpoint := range []llm.Endpoint{
			{BaseURL: server.URL, Key: key},
			{BaseURL: server.URL, Header: http.Header{"Authorization": {"Bearer " + key}}},
			{BaseURL: closed.URL + "/" + key + "?key=" + key},
		} {
			endpoint.API, endpoint.Model = api, "m"
			if err := failure(t, llm.NewClient(endpoint)); strings.Contains(err.Message+err.Body, key) || !strings.Contains(err.Message, "127.0.0.1") {
				t.Errorf("got %+v", *err)
			}
		}
	})
}

func TestARedirectIsFollowedOnlyOnTheSameHost(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		other := llmtest.New(t, llmtest.Config{Key: key})
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch first, rest, _ := strings.Cut(r.URL.Path[1:], "/"); first {
			case "away":
				http.Redirect(w, r, other.URL+"/"+rest, http.StatusTemporaryRedirect)
			case "moved":
				http.Redirect(w, r, "/here/"+rest, http.StatusTemporaryRedirect)
			default:
				other.ServeHTTP(w, r)
			}
		})
		err := failure(t, llm.NewClient(llm.Endpoint{API: api, BaseURL: address + "/away", Model: "m", Key: key}))
		if len(other.Requests()) > 0 || !strings.Contains(err.Message, "redirect") {
			t.Errorf("the other host got %d requests; the error is %v", len(other.Requests()), err)
		}
		if _, err := llm.NewClient(llm.Endpoint{API: api, BaseURL: address + "/moved", Model: "m", Key: key}).Generate(t.Context(), hello); err != nil {
			t.Error(err)
		}
	})
}

func TestNothingIsTakenFromTheEnvironment(t *testing.T) {
	decoy := llmtest.New(t, llmtest.Config{})
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"} {
		t.Setenv(name, key)
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Api-Key: "+key)
	t.Setenv("ANTHROPIC_BASE_URL", decoy.URL)
	t.Setenv("OPENAI_BASE_URL", decoy.URL)
	eachAPI(t, func(t *testing.T, api string) {
		server := llmtest.New(t, llmtest.Config{Key: key})
		err := failure(t, llm.NewClient(llm.Endpoint{API: api, BaseURL: server.URL, Model: "m"}))
		if !strings.Contains(err.Message, "no API key was given") || len(decoy.Requests()) > 0 {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnotherRequestsHeadersCanBeBorrowed(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server := llmtest.New(t, llmtest.Config{Key: key})
		header := http.Header{"authorization": {"Bearer " + key}, "Chatgpt-Account-Id": {"7"}, "Content-Encoding": {"zstd"}}
		if _, err := llm.NewClient(llm.Endpoint{API: api, BaseURL: server.URL, Model: "m", Header: header}).Generate(t.Context(), hello); err != nil {
			t.Fatal(err)
		}
		if got := server.Wait(1).Header; got.Get("Chatgpt-Account-Id") != "7" || got.Get("Content-Encoding") != "" {
			t.Errorf("the server got %v", got)
		}
	})
}

func TestABorrowedHeaderAddsParametersOnlyInTheFormatThatHasThem(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		bodies := make(chan []byte, 1)
		base := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies <- body
			w.WriteHeader(http.StatusUnauthorized)
		})
		header := http.Header{"X-Openai-Internal-Codex-Responses-Lite": {"true"}}
		_ = failure(t, llm.NewClient(llm.Endpoint{API: api, BaseURL: base, Model: "m", Header: header}))
		if body := <-bodies; gjson.GetBytes(body, "reasoning.context").Exists() != (api == llm.Responses) {
			t.Errorf("the server got %s", body)
		}
	})
}

func TestBaseURLsAreTakenAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ api, base, want string }{
		{llm.Anthropic, "", "/v1/messages"},
		{llm.Anthropic, "/v1/", "/v1/messages"},
		{llm.Anthropic, "/proxy/anthropic", "/proxy/anthropic/v1/messages"},
		{llm.OpenAIChat, "/v1beta/openai/", "/v1beta/openai/chat/completions"},
		{llm.Responses, "/openai/v1?api-version=preview", "/openai/v1/responses?api-version=preview"},
	} {
		server := llmtest.New(t, llmtest.Config{})
		if _, err := llm.NewClient(llm.Endpoint{API: c.api, BaseURL: server.URL + c.base, Model: "m"}).Generate(t.Context(), hello); err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		if got := server.Wait(1).Path; got != c.want {
			t.Errorf("%q led to %s, want %s", c.base, got, c.want)
		}
	}
	if _, err := llm.NewClient(llm.Endpoint{API: llm.OpenAIChat, BaseURL: "localhost:11434"}).Generate(t.Context(), hello); err == nil || !strings.Contains(err.Error(), "base URL") {
		t.Errorf("an address without a scheme gave %v", err)
	}
}

func TestAnAnswerThatIsNoReplyIsExplained(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		for body, want := range map[string]string{
			"<!doctype html><title>Chat</title>":     "check the base URL",
			`{"status":"ok"}`:                        "check the base URL",
			"\n \n" + `{"error":"No model loaded."}`: "No model loaded.",
			"":                                       "broke off",
		} {
			address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
			if err := failure(t, llm.NewClient(llm.Endpoint{API: api, BaseURL: address, Model: "m"})); !strings.Contains(err.Message, want) {
				t.Errorf("%q gave %q, want %q", body, err, want)
			}
		}
	})
}

func TestStreamsAsOtherServersSendThem(t *testing.T) {
	const delta = `data: {"choices":[{"delta":{"content":"Hi"}}]}` + "\n\n"
	for name, c := range map[string]struct{ api, stream, wantErr string }{
		"keep-alives and no finish reason": {llm.OpenAIChat, strings.Repeat(": PROCESSING\n\n", 400) + delta + "data: [DONE]\n\n", ""},
		"a clean close midway":             {llm.OpenAIChat, delta, "broke off"},
		"an error beside a choice":         {llm.OpenAIChat, delta + `data: {"id":"1","error":{"message":"Provider died"},"choices":[{"finish_reason":"error"}]}` + "\n\n", "Provider died"},
		"items left out of the response": {llm.Responses, `data: {"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"Hi"}]}}` +
			"\n\n" + `data: {"type":"response.completed","response":{"output":[]}}` + "\n\n", ""},
		"an overflow after status 200": {llm.Responses, `data: {"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"Your input exceeds the context window"}}}` + "\n\n", "exceeds the context"},
	} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.stream) })
		reply, err := llm.NewClient(llm.Endpoint{API: c.api, BaseURL: address, Model: "m"}).Generate(t.Context(), hello)
		if c.wantErr == "" && (err != nil || reply.Text != "Hi") || c.wantErr != "" && (err == nil || !strings.Contains(err.Error(), c.wantErr)) {
			t.Errorf("%s: got %+v and %v", name, reply, err)
		}
	}
}

func TestTheOutputCapGoesByTheNameThatTheServerKnows(t *testing.T) {
	for model, want := range map[string]string{"llama3.2": "max_tokens", "gpt-oss:20b": "max_tokens", "gpt-5-mini": "max_completion_tokens", "o3": "max_completion_tokens"} {
		server := llmtest.New(t, llmtest.Config{})
		_, err := llm.NewClient(llm.Endpoint{API: llm.OpenAIChat, BaseURL: server.URL, Model: model}).Generate(t.Context(), hello)
		if body := server.Wait(1).Body; err != nil || gjson.GetBytes(body, want).Int() != 100 {
			t.Errorf("%s: %v after %s", model, err, body)
		}
	}
}

func TestARefusedParameterIsLeftOutFromThenOn(t *testing.T) {
	for _, c := range []struct{ api, model, parameter, complaint string }{
		{llm.OpenAIChat, "my-deployment", "max_tokens", "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."},
		{llm.OpenAIChat, "gpt-5", "max_completion_tokens", "Unrecognized request argument supplied: max_completion_tokens"},
		{llm.OpenAIChat, "m", "stream_options", `{"type":"extra_forbidden","loc":["body","stream_options"]}`},
		{llm.OpenAIChat, "m", "stream", "Your organization must be verified to stream this model."},
		{llm.Responses, "m", "max_output_tokens", `{"detail":"Unsupported parameter: max_output_tokens"}`},
	} {
		var refusals atomic.Int32
		server := llmtest.New(t, llmtest.Config{})
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if gjson.GetBytes(body, c.parameter).Exists() {
				refusals.Add(1)
				http.Error(w, c.complaint, http.StatusBadRequest)
				return
			}
			r.Body = io.NopCloser(strings.NewReader(strings.Replace(string(body), c.model, "m", 1)))
			server.ServeHTTP(w, r)
		})
		client := llm.NewClient(llm.Endpoint{API: c.api, BaseURL: address, Model: c.model})
		for range 2 {
			if reply, err := client.Generate(t.Context(), hello); err != nil || reply.Text != llmtest.DefaultText || refusals.Load() != 1 {
				t.Errorf("%s: got %q and %v after %d refusals", c.parameter, reply.Text, err, refusals.Load())
			}
		}
	}
}

func TestAComplaintThatCannotBeMendedEndsTheAttempt(t *testing.T) {
	server := llmtest.New(t, llmtest.Config{Respond: func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Status: 400, Body: "Unsupported parameter: max_output_tokens"}
	}})
	err := failure(t, llm.NewClient(server.Endpoint(llm.Responses)))
	if sent := server.Requests(); len(sent) != 2 || err.Status != 400 {
		t.Errorf("got %v after %d requests", err, len(sent))
	}
	if body := server.Wait(1).Body; gjson.GetBytes(body, "[stream,store]").Raw != "[true,false]" {
		t.Errorf("Responses must be streamed and not stored: %s", body)
	}
}
