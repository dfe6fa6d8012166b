package wire

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Usage is a provider's own count for one call.
type Usage struct {
	// Input is the whole prompt, of which CacheRead and CacheWrite are parts. Output includes reasoning.
	Input, Output, CacheRead, CacheWrite int
	// HourWrite is the part of CacheWrite that is kept for an hour.
	HourWrite int
	// Fast says that the call was made in fast mode, which costs more.
	Fast bool
}

// ParseUsage reads the usage of the last model call behind a reply, whose input is the context's size. It takes a usage
// object of Anthropic, OpenAI chat, Responses, Gemini, pi or OpenClaw, or {inputTokens, outputTokens}.
// It reports false when the prompt's size is not stated: local servers say 0 for that.
func ParseUsage(raw []byte) (Usage, bool) {
	object := gjson.ParseBytes(raw)
	if usage := lastCallOf(object); usage.Input > 0 {
		usage.Fast = isFast(object)
		return usage, true
	}
	return Usage{}, false
}

// BilledUsage reads all that a reply is paid for, however many model calls it took.
func BilledUsage(raw []byte) Usage { return usageOf(gjson.ParseBytes(raw)) }

// lastCallOf sees through the sums that are reported when one reply took several model calls.
func lastCallOf(object gjson.Result) Usage {
	if calls := object.Get(`iterations.#(type=="message")#`).Array(); len(calls) > 0 {
		return usageOf(calls[len(calls)-1])
	}
	usage := usageOf(object)
	if context := object.Get("contextUsage"); context.IsObject() {
		if prompt := CountIn(context, "promptTokens"); prompt != usage.Input {
			return Usage{Input: prompt, Output: usage.Output}
		}
	}
	if ranServerTools(object) {
		return Usage{}
	}
	return usage
}

// ranServerTools reports whether a reply used Anthropic's own tools, so that its usage is a sum over several model calls.
func ranServerTools(usage gjson.Result) bool {
	return slices.ContainsFunc(usage.Get("server_tool_use.@values").Array(), func(uses gjson.Result) bool { return uses.Num > 0 })
}

// CountIn is the first of the fields that holds a count.
func CountIn(object gjson.Result, paths ...string) int {
	for _, path := range paths {
		if value := object.Get(path); value.Num >= 1 && value.Num < 1<<31 {
			return int(value.Num)
		}
	}
	return 0
}

func isFast(usage gjson.Result) bool { return usage.Get("speed").Str == "fast" }

func usageOf(object gjson.Result) Usage {
	count := func(paths ...string) int { return CountIn(object, paths...) }
	usage := Usage{
		Input:  count("prompt_tokens", "input_tokens", "input", "inputTokens", "promptTokenCount"),
		Output: count("completion_tokens", "output_tokens", "output", "outputTokens", "candidatesTokenCount") + count("thoughtsTokenCount"),
		// OpenAI and Gemini count cached tokens within the input.
		CacheRead: count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens",
			"prompt_cache_hit_tokens", "cached_input_tokens", "cachedInputTokens", "cachedContentTokenCount"),
		CacheWrite: count("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens"),
		Fast:       isFast(object),
	}
	// Anthropic, pi and Bedrock count them beside it.
	read := count("cache_read_input_tokens", "cacheRead", "cacheReadInputTokens")
	write := count("cache_creation_input_tokens", "cacheWrite", "cacheWriteInputTokens")
	if prompt := count("prompt_tokens"); prompt > 0 {
		// Gemini leaves reasoning out of the completion, but bills it and has it in the total.
		usage.Output = max(usage.Output, count("total_tokens")-prompt)
	} else {
		usage.Input += read + write
	}
	usage.CacheRead = min(max(usage.CacheRead, read), usage.Input)
	usage.CacheWrite = min(max(usage.CacheWrite, write), usage.Input-usage.CacheRead)
	usage.HourWrite = min(count("cache_creation.ephemeral_1h_input_tokens", "cacheWrite1h"), usage.CacheWrite)
	return usage
}
