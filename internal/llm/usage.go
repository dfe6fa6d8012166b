package llm

import "github.com/tidwall/gjson"

// Usage is a provider's own count for one call.
type Usage struct {
	// Input is the whole prompt, of which CacheRead and CacheWrite are parts. Output includes reasoning.
	Input, Output, CacheRead, CacheWrite int
}

// ParseUsage reads a usage object of Anthropic, OpenAI chat, Responses or pi, or {inputTokens, outputTokens}.
// It reports false when the prompt's size is not stated: local servers say 0 for that.
func ParseUsage(raw []byte) (Usage, bool) {
	if usage := usageOf(gjson.ParseBytes(raw)); usage.Input > 0 {
		return usage, true
	}
	return Usage{}, false
}

func usageOf(object gjson.Result) Usage {
	count := func(paths ...string) int {
		for _, path := range paths {
			if value := object.Get(path); value.Num >= 1 && value.Num < 1<<31 {
				return int(value.Num)
			}
		}
		return 0
	}
	usage := Usage{
		Input:  count("prompt_tokens", "input_tokens", "input", "inputTokens"),
		Output: count("completion_tokens", "output_tokens", "output", "outputTokens"),
		// OpenAI counts cached tokens within the input.
		CacheRead: count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens",
			"prompt_cache_hit_tokens", "cached_input_tokens", "cachedInputTokens"),
		CacheWrite: count("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens"),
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
	return usage
}
