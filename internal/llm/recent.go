package llm

import "charm.land/catwalk/pkg/catwalk"

// recent corrects and extends the embedded catalogue, whose later releases need a newer Go than this module does.
// The figures are those of its v0.52.86, but for the windows of Claude 4.6, which are from Anthropic's documentation,
// and the models that it lacks, which are from the catalogue of pi 1.11.0.
var recent = catwalk.Provider{ID: "recent", Models: []catwalk.Model{
	priced("claude-opus-4-6", 1_000_000, 5, 25, 0.5),
	priced("claude-sonnet-4-6", 1_000_000, 3, 15, 0.3),
	priced("claude-opus-5-5", 1_000_000, 4, 20, 0.2),
	priced("claude-opus-5-6", 1_000_000, 4, 20, 0.2),
	priced("claude-haiku-5-5", 1_000_000, 0.1, 0.5, 0.01),
	priced("claude-sonnet-5-5", 1_000_000, 2, 10, 0.1),
	priced("claude-sonnet-5-6", 1_000_000, 2, 10, 0.1),
	priced("claude-fable-5-1", 1_000_000, 10, 50, 0.25),
	priced("claude-fable-5-2", 1_000_000, 8, 40, 0.2),
	priced("claude-mythos-5-1", 1_000_000, 10, 50, 0.25),
	priced("gpt-5.6-sol", 1_050_000, 4, 20, 0.4),
	priced("gpt-5.6-terra", 1_050_000, 2, 12, 0.2),
	priced("gpt-5.6-luna", 1_050_000, 0.2, 1.2, 0.02),
	priced("gpt-6-astra", 1_050_000, 10, 50, 1),
	priced("gpt-6-sol", 1_050_000, 2, 10, 0.2),
	priced("gpt-6-luna", 1_050_000, 0.1, 0.5, 0.01),
	priced("gpt-6.1-sol", 1_050_000, 2, 10, 0.1),
	priced("gpt-6.1-terra", 1_050_000, 1, 5, 0.05),
	priced("gpt-6.2-astra", 1_050_000, 8, 40, 0.4),
	priced("gpt-6.2-sol", 1_050_000, 2, 10, 0.1),
	priced("gpt-6.3-astra", 1_050_000, 8, 40, 0.4),
}}

// priced takes dollars per million tokens. All these models write 128,000 tokens at most, and charge a quarter more for a cache write.
func priced(id string, window int64, input, output, cacheRead float64) catwalk.Model {
	return catwalk.Model{
		ID: id, ContextWindow: window, DefaultMaxTokens: 128_000,
		CostPer1MIn: input, CostPer1MOut: output, CostPer1MInCached: input * 1.25, CostPer1MOutCached: cacheRead,
	}
}
