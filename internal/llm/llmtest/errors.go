package llmtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"

	"condenser/internal/llm"
)

// KnownOverflow is a provider's overflow error, as seen in public reports.
type KnownOverflow struct {
	Name string
	// Reply suits Config.Overflow. Its Body is the error's text.
	Reply func(limit, tokens int) Reply
	// StatesLimit and StatesTokens tell which figures the text gives.
	StatesLimit, StatesTokens bool
}

// Overflows are the overflow errors of the providers that we know.
var Overflows = []KnownOverflow{
	{"Anthropic", func(limit, tokens int) Reply { return overflow(llm.Anthropic, limit, tokens, 0) }, true, true},
	{"Anthropic, with max_tokens", func(limit, tokens int) Reply { return anthropicOutputOverflow(limit, tokens, 1024) }, true, true},
	{"Anthropic, in bytes", fixed(413, `{"type":"error","error":{"type":"request_too_large","message":"Request exceeds the maximum allowed number of bytes."}}`), false, false},
	{"OpenAI chat", func(limit, tokens int) Reply { return overflow(llm.OpenAIChat, limit, tokens, 0) }, true, true},
	{"OpenAI chat, with max_tokens", func(limit, tokens int) Reply { return chatOutputOverflow(limit, tokens, 1024) }, true, true},
	{"OpenAI Responses", func(limit, tokens int) Reply { return overflow(llm.Responses, limit, tokens, 0) }, false, false},
	{"OpenRouter", figured(`{"error":{"message":"This endpoint's maximum context length is %[1]d tokens. However, you requested about %[3]d tokens (%[2]d of text input, 1024 in the output). Please reduce the length of either one.","code":400}}`), true, true},
	{"OpenRouter, nested", figured(`{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":"{\"type\":\"error\",\"error\":{\"type\":\"invalid_request_error\",\"message\":\"prompt is too long: %[2]d tokens \\u003e %[1]d maximum\"}}"}}}`), true, true},
	{"vLLM", figured(`{"object":"error","message":"This model's maximum context length is %[1]d tokens. However, your request has %[2]d input tokens. Please reduce the length of the input messages.","type":"BadRequestError","code":400}`), true, true},
	{"Gemini", figured(`[{"error":{"code":400,"message":"The input token count (%[2]d) exceeds the maximum number of tokens allowed (%[1]d).","status":"INVALID_ARGUMENT"}}]`), true, true},
	{"Bedrock", fixed(400, `{"message":"Input is too long for requested model."}`), false, false},
	{"llama.cpp", figured(`{"error":{"code":400,"message":"the request exceeds the available context size, try increasing it","type":"exceed_context_size_error","n_prompt_tokens":%[2]d,"n_ctx":%[1]d}}`), true, true},
	{"Ollama", fixed(400, `{"error":"prompt too long; exceeded max context length by 918 tokens"}`), false, false},
	{"DashScope", figured(`{"error":{"message":"<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, %[1]d]"}}`), true, false},
	{"LM Studio", fixed(400, `{"error":"The number of tokens to keep from the initial prompt is greater than the context length. Try to load the model with a larger context length, or provide a shorter input"}`), false, false},
}

func fixed(status int, body string) func(int, int) Reply {
	return func(int, int) Reply { return Reply{Status: status, Body: body} }
}

// figured fills in the limit, the input, and the input plus 1024 of output.
func figured(format string) func(int, int) Reply {
	return func(limit, tokens int) Reply {
		return Reply{Status: http.StatusBadRequest, Body: fmt.Sprintf(format, limit, tokens, tokens+1024)}
	}
}

func overflow(api string, limit, tokens, output int) Reply {
	switch {
	case api == llm.Gemini:
		return tooLong(api, fmt.Sprintf("The input token count (%d) exceeds the maximum number of tokens allowed (%d).", tokens, limit))
	case api == llm.Responses:
		return tooLong(api, "Your input exceeds the context window of this model. Please adjust your input and try again.")
	case api == llm.Anthropic && (tokens > limit || output == 0):
		return tooLong(api, fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, limit))
	case api == llm.Anthropic:
		return anthropicOutputOverflow(limit, tokens, output)
	case tokens > limit || output == 0:
		return tooLong(api, fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens. "+
			"Please reduce the length of the messages.", limit, tokens))
	}
	return chatOutputOverflow(limit, tokens, output)
}

func anthropicOutputOverflow(limit, tokens, output int) Reply {
	return tooLong(llm.Anthropic, fmt.Sprintf("input length and `max_tokens` exceed context limit: %d + %d > %d, "+
		"decrease input length or `max_tokens` and try again", tokens, output, limit))
}

func chatOutputOverflow(limit, tokens, output int) Reply {
	return tooLong(llm.OpenAIChat, fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d tokens "+
		"(%d in the messages, %d in the completion). Please reduce the length of the messages or completion.", limit, tokens+output, tokens, output))
}

func tooLong(api, message string) Reply {
	return Reply{Status: http.StatusBadRequest, Body: errorBody(api, http.StatusBadRequest, message, "context_length_exceeded")}
}

var anthropicErrorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error",
	413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
}

func errorBody(api string, status int, message, code string) string {
	if api == llm.Anthropic {
		return encode(object{"type": "error", "error": object{"type": cmp.Or(anthropicErrorTypes[status], "api_error"), "message": message}})
	}
	if api == llm.Gemini {
		return encode(object{"error": object{"code": status, "message": message}})
	}
	detail := object{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}
	switch {
	case code != "":
		detail["code"] = code
	case status == http.StatusTooManyRequests:
		detail["type"], detail["code"] = "tokens", "rate_limit_exceeded"
	case status >= 500:
		detail["type"] = "server_error"
	}
	return encode(object{"error": detail})
}

func writeError(w http.ResponseWriter, api string, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, cmp.Or(reply.Body, errorBody(api, reply.Status, cmp.Or(http.StatusText(reply.Status), "Overloaded"), "")))
}
