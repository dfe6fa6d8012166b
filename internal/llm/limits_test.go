package llm_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/wire"
)

func TestAnOverflowIsToldByItsSenseInAWordingNeverSeen(t *testing.T) {
	for text, want := range map[string]llm.Overflow{
		"Input validation error: `inputs` must have less than 4096 tokens. Given: 5120":        {Limit: 4096, Tokens: 5120},
		"Sequence length 40211 is over the limit 32768 of model m-2026-01-05":                  {Limit: 32768, Tokens: 40211},
		`{"error":{"message":"The conversation is too long for this model.","code":"E90417"}}`: {},
		"The prompt does not fit in the model's window of 16,384 tokens":                       {Limit: 16384},
		"too many tokens: size limit exceeded by 11326 tokens":                                 {},
		"Your request of 90210 tokens is too big":                                              {},
		"输入长度超过模型上限":                                                                           {},
		llm.RanOut(llm.Usage{Input: 7000, Output: 1000}):                                       {Limit: 8000, Tokens: 7000, RanOut: true},

		"invalid params, context window exceeds limit (2013)":                            {},
		"Le contexte dépasse la taille: 9100 tokens > 8192":                              {Limit: 8192, Tokens: 9100},
		"The conversation no longer fits the model.":                                     {},
		"The prompt has 9100 tokens; the limit is 8192":                                  {Limit: 8192, Tokens: 9100},
		`{"code":"input_too_long"}`:                                                      {},
		`{"code":"tokens_limit_reached"}`:                                                {},
		"The input exceeds what this model takes":                                        {},
		"Not enough room in the context":                                                 {},
		"Invalid 'messages': array too long. Expected an array with maximum length 2048": {},
		"max_tokens must be at least 1, got -512.":                                       {},

		"Too much media: 0 document pages + 103 images > 100": {Pictures: true, MostPictures: 100},
		"At most 4 image(s) may be provided in one prompt.":   {Pictures: true, MostPictures: 4},
		"Too many images in the request":                      {Pictures: true},
		"messages.8.content.1.image.source.base64.data: At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels": {Pictures: true, MostPictures: 20},
		"messages.8.content.0.image.source.base64: image exceeds 5 MB maximum: 6291456 bytes > 5242880 bytes":                                              {Pictures: true, Message: 9},
		"Request payload size exceeds the limit: 20971520 bytes.":                                                                                          {Bytes: true},
		"The request body is larger than 10 MB":                                                                                                            {Bytes: true},
	} {
		if got, ok := llm.ParseOverflow(text); !ok || got != want {
			t.Errorf("ParseOverflow(%q) = %+v, %v; want %+v", text, got, ok, want)
		}
	}
}

func TestAComplaintThatNoCutMendsIsNoOverflow(t *testing.T) {
	for _, text := range []string{
		"thinking.budget_tokens: Input should be greater than or equal to 1024",
		"max_tokens: Input should be less than or equal to 8192",
		"Range of max_tokens should be [1, 8192]",
		"max_tokens is too large: 100000. This model supports at most 16384 completion tokens",
		"`thinking.budget_tokens` must be less than `max_tokens`",
		"Prompt tokens limit exceeded: 52000 > 30000. To increase, add credits",
		"Invalid 'tools': array too long. Expected an array with maximum length 128",
		"tools.3.name: String should have at most 64 characters",
		"A maximum of 4 blocks with cache_control may be provided. Found 5.",
		"The access token has expired: its maximum age is 3600",
		"This model does not support image input",
		"max_tokens must be at least 1, got 0.",
		"logit_bias: token 999999 is out of range",
		`{"code":"rate_limit_exceeded","message":"Too many tokens"}`,
		`{"detail":[{"msg":"Field required","input":{"content":"my prompt is too long, it exceeds 8192 tokens"}}]}`,
	} {
		if got, ok := llm.ParseOverflow(text); ok {
			t.Errorf("ParseOverflow(%q) = %+v", text, got)
		}
	}
}

func TestUsageIsThatOfTheLastModelCall(t *testing.T) {
	for raw, want := range map[string]llm.Usage{
		`{"input_tokens":900,"iterations":[{"type":"message","input_tokens":400},{"type":"message","input_tokens":50,"cache_read_input_tokens":400},{"type":"compaction","input_tokens":50}]}`: {Input: 450, CacheRead: 400},
		`{"input_tokens":900,"server_tool_use":{"web_search_requests":2}}`:                                       {},
		`{"input":900,"output":7,"contextUsage":{"state":"available","promptTokens":300}}`:                       {Input: 300, Output: 7},
		`{"input":900,"contextUsage":{"state":"unavailable"}}`:                                                   {},
		`{"promptTokenCount":900,"cachedContentTokenCount":800,"candidatesTokenCount":7,"thoughtsTokenCount":3}`: {Input: 900, Output: 10, CacheRead: 800},
		`{"cache_creation_input_tokens":500,"cache_creation":{"ephemeral_1h_input_tokens":400}}`:                 {Input: 500, CacheWrite: 500, HourWrite: 400},
	} {
		if got, _ := wire.ParseUsage([]byte(raw)); got != want {
			t.Errorf("ParseUsage(%s) = %+v, want %+v", raw, got, want)
		}
	}
}

func TestAWriteForAnHourCostsTwiceTheInput(t *testing.T) {
	prices := llm.Prices{Input: 4, CacheWrite: 5}
	if got := prices.Dollars(llm.Usage{Input: 3e6, CacheWrite: 3e6, HourWrite: 2e6}); got != 21 {
		t.Errorf("the call costs $%v, want $21", got)
	}
}

func TestAnUnknownModelsKinIsItsNearestEarlierRelative(t *testing.T) {
	for id, want := range map[string]string{
		"claude-opus-5-7": "claude-opus-5-6", "us.anthropic.claude-opus-9-20270101-v1:0": "claude-opus-5-6", "claude-haiku-4-6": "claude-haiku-4-5-20251001",
		"claude-haiku-5-1": "claude-fable-5-1", "gpt-6.3-sol": "gpt-6.2-sol", "gemini-4-flash": "gemini-3.7-flash",
		"claude-2": "", "gpt-oss:20b": "", "qwen3-coder:30b": "", "test-model": "", "7": "",
	} {
		if got, _ := llm.Kin(id); got.ID != want {
			t.Errorf("the kin of %s is %q, want %q", id, got.ID, want)
		}
	}
}

func TestAServersListOfModelsGivesTheWindow(t *testing.T) {
	for list, want := range map[string]int{
		`{"data":[{"id":"other","max_model_len":1},{"id":"m-1","max_model_len":32768}]}`: 32768,
		`{"data":[{"id":"m-1-20260101","max_input_tokens":1000000,"max_tokens":64000}]}`: 1_000_000,
		`{"models":[{"name":"models/m-1","inputTokenLimit":1048576}]}`:                   1_048_576,
		`{"data":[{"id":"m-1","meta":{"n_ctx_train":131072}}]}`:                          0,
		`<html>`: 0,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/models" && r.Header.Get("X-Api-Key") == "k" {
				fmt.Fprint(w, list)
			}
		}))
		endpoint := llm.Endpoint{BaseURL: server.URL + "/v1", Model: "m-1", Header: http.Header{"X-Api-Key": {"k"}}}
		if got := llm.ListedWindow(t.Context(), endpoint); got != want {
			t.Errorf("%s gives %d, want %d", list, got, want)
		}
		server.Close()
	}
}
