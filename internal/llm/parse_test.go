package llm_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
	"condenser/internal/wire"
)

func TestLookupSeesThroughPrefixesAndDates(t *testing.T) {
	for want, ids := range map[string][]string{
		"claude-sonnet-4-5-20250929": {
			"claude-sonnet-4-5", "anthropic/claude-sonnet-4.5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
			"claude-sonnet-4-5@20250929", " Claude-Sonnet-4-5-latest",
		},
		"claude-sonnet-4-20250514": {"claude-sonnet-4-0", "anthropic/claude-sonnet-4"},
		"gpt-4o":                   {"gpt-4o", "gpt-4o-2024-08-06", "openrouter/openai/gpt-4o"},
		"gpt-4o-mini":              {"gpt-4o-mini-2024-07-18"},
		"gemini-2.5-pro":           {"models/gemini-2.5-pro"},
		"o3":                       {"o3-2025-04-16"},
	} {
		for _, id := range ids {
			if model, ok := llm.Lookup(id); !ok || model.ID != want {
				t.Errorf("Lookup(%q) = %q, %v; want %q", id, model.ID, ok, want)
			}
		}
	}
}

func TestLookupMakesNoGuess(t *testing.T) {
	for _, id := range []string{"", "auto", "default", "test-model", "claude", "gpt-4o-turbo-max", "claude-sonnet-99", "qwen3-coder:30b"} {
		if model, ok := llm.Lookup(id); ok {
			t.Errorf("Lookup(%q) found %q", id, model.ID)
		}
	}
}

func TestLookupGivesTheLimitsThatHoldWithoutABetaHeader(t *testing.T) {
	for id, want := range map[string][2]int{
		"anthropic/claude-sonnet-4.5": {200_000, 0},
		"claude-sonnet-4-5[1m]":       {1_000_000, 0},
		"gpt-5":                       {400_000, 272_000},
		"gpt-5.4":                     {1_050_000, 922_000},
		"gpt-4o":                      {128_000, 0},
	} {
		if model, _ := llm.Lookup(id); [2]int{model.Window, model.MaxInput} != want {
			t.Errorf("%s has window %d and input limit %d, want %v", id, model.Window, model.MaxInput, want)
		}
	}
}

func TestCachePricesAreReadTheSameWayForEveryProvider(t *testing.T) {
	longGPT := llm.Tier{Above: 272_000, InputFactor: 2, OutputFactor: 1.5}
	for id, want := range map[string]*llm.Prices{
		"claude-haiku-4-5": {Input: 1, Output: 5, CacheRead: 0.1, CacheWrite: 1.25},
		"gpt-4o":           {Input: 2.5, Output: 10, CacheRead: 1.25, CacheWrite: 2.5},
		"gpt-5.5":          {Input: 5, Output: 30, CacheRead: 0.5, CacheWrite: 5, Long: longGPT},
		"gpt-5.5-pro":      {Input: 30, Output: 180, CacheRead: 30, CacheWrite: 30, Long: longGPT},
		"gemini-3.7-flash": {Input: 0.75, Output: 3.75, CacheRead: 0.075, CacheWrite: 0.75},
		// Open weights may run anywhere, at any price.
		"gpt-oss-120b": nil,
	} {
		model, ok := llm.Lookup(id)
		if diff := cmp.Diff(want, model.Prices); !ok || diff != "" {
			t.Errorf("%s: found %v, prices (-want +got):\n%s", id, ok, diff)
		}
	}
	prices := llm.Prices{Input: 1, Output: 5, CacheRead: 0.1, CacheWrite: 1.25}
	if got := prices.Dollars(llm.Usage{Input: 4e6, CacheRead: 2e6, CacheWrite: 1e6, Output: 1e6}); math.Abs(got-7.45) > 1e-9 {
		t.Errorf("the call costs $%v, want $7.45", got)
	}
}

func TestUsageCountsTheWholePrompt(t *testing.T) {
	cached := llm.Usage{Input: 9100, Output: 7, CacheRead: 9000}
	for raw, want := range map[string]llm.Usage{
		`{"input_tokens":100,"cache_read_input_tokens":9000,"cache_creation_input_tokens":null,"output_tokens":7}`: cached,
		`{"prompt_tokens":9100,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":9000}}`:              cached,
		`{"prompt_tokens":9100,"completion_tokens":7,"cache_read_input_tokens":9000}`:                              cached,
		`{"input_tokens":9100,"input_tokens_details":{"cached_tokens":9000},"output_tokens":7}`:                    cached,
		`{"input_tokens":9100,"cached_input_tokens":9000,"output_tokens":7}`:                                       cached,
		`{"input":100,"output":7,"cacheRead":9000,"cacheWrite":0,"cost":{"input":0.1}}`:                            cached,

		`{"input_tokens":0,"cache_creation_input_tokens":500}`:         {Input: 500, CacheWrite: 500},
		`{"inputTokens":12,"outputTokens":3}`:                          {Input: 12, Output: 3},
		`{"prompt_tokens":10,"completion_tokens":5,"total_tokens":95}`: {Input: 10, Output: 85},

		`{"prompt_tokens":0,"completion_tokens":0}`: {},
		`{"input_tokens":-5,"output_tokens":9}`:     {},
		`{"input_tokens":1e300}`:                    {},
		`null`:                                      {},
		`not JSON`:                                  {},
	} {
		if got, ok := wire.ParseUsage([]byte(raw)); got != want || ok != (want != llm.Usage{}) {
			t.Errorf("ParseUsage(%s) = %+v, %v; want %+v", raw, got, ok, want)
		}
	}
}

func TestEveryKnownOverflowIsRecognisedAtAnyDepth(t *testing.T) {
	for _, known := range llmtest.Overflows {
		want := llm.Overflow{Bytes: known.Reply(1, 2).Status == 413}
		if known.StatesLimit {
			want.Limit = 8192
		}
		if known.StatesTokens {
			want.Tokens = 9001
		}
		text := known.Reply(8192, 9001).Body
		for depth := range 3 {
			if got, ok := llm.ParseOverflow(text); !ok || got != want {
				t.Errorf("%s at depth %d: got %+v, %v; want %+v", known.Name, depth, got, ok, want)
			}
			nested, _ := json.Marshal(map[string]string{"error": text})
			text = string(nested)
		}
	}
}

func TestOverflowFiguresAreOnlyThoseStated(t *testing.T) {
	for text, want := range map[string]llm.Overflow{
		"Error: 400 prompt is too long: 213,462 tokens > 200,000 maximum":                                                                      {Limit: 200000, Tokens: 213462},
		"maximum context length is 8192 tokens. However, you requested about 9000":                                                             {Limit: 8192, Tokens: 9000},
		"Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 300000":                                          {Limit: 272000, Tokens: 300000},
		"This model's maximum prompt length is 131072 but the request contains 537812 tokens":                                                  {Limit: 131072, Tokens: 537812},
		"prompt token count of 130000 exceeds the limit of 128000":                                                                             {Limit: 128000, Tokens: 130000},
		"request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it":                                            {Limit: 4096, Tokens: 5000},
		"Input prompt (2716 tokens) is too long and exceeds limit of 2560":                                                                     {Limit: 2560, Tokens: 2716},
		"The input token count exceeds the maximum number of tokens allowed 1048576.":                                                          {Limit: 1048576},
		"maximum context length is 8192 tokens. However, you requested 1000 output tokens and your prompt contains at least 7193 input tokens": {Limit: 8192},

		"Message exceeds token limit.":                         {},
		"413 Request Entity Too Large":                         {Bytes: true},
		"413 status code (no body)":                            {Bytes: true},
		"request_too_large: 40000000 bytes > 33554432 maximum": {Bytes: true},
	} {
		if got, ok := llm.ParseOverflow(text); !ok || got != want {
			t.Errorf("ParseOverflow(%q) = %+v, %v; want %+v", text, got, ok, want)
		}
	}
}

func TestOtherErrorsAreNoOverflow(t *testing.T) {
	for _, text := range []string{
		"",
		`{"type":"rate_limit_error","message":"This request would exceed the rate limit of 30,000 input tokens per minute. Reduce the prompt length or the maximum tokens requested."}`,
		"Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 45000. The input or output tokens must be reduced.",
		`413 {"error":{"message":"Request too large for model on tokens per minute (TPM): Limit 6000, Requested 9000","code":"rate_limit_exceeded"}}`,
		"ThrottlingException: Too many tokens, please wait before trying again.",
		"max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens",
		"messages.413: `tool_use` ids were found without `tool_result` blocks",
		"Invalid 'input[3].call_id': string too long. Expected a string with maximum length 64",
		"context deadline exceeded",
	} {
		if got, ok := llm.ParseOverflow(text); ok {
			t.Errorf("ParseOverflow(%q) = %+v", text, got)
		}
	}
}
