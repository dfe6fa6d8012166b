package llm_test

import (
	"math"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/wire"
)

func TestACallIsPricedByTheTierOfItsPrompt(t *testing.T) {
	for _, c := range []struct {
		model, usage string
		want         float64
	}{
		{"claude-haiku-5-5", `{"input_tokens":100000,"output_tokens":1000}`, 0.01 + 0.0005},
		{"claude-haiku-5-5", `{"input_tokens":1000,"cache_read_input_tokens":100000,"output_tokens":1000}`, 0.0005 + 0.005 + 0.0025},
		{"claude-haiku-5-5", `{"cache_creation_input_tokens":200000,"cache_creation":{"ephemeral_1h_input_tokens":200000}}`, 0.2},
		{"claude-opus-5-6", `{"input_tokens":500000,"output_tokens":1000,"speed":"standard"}`, 2 + 0.02},
		{"claude-opus-5-6", `{"input_tokens":500000,"output_tokens":1000,"speed":"fast"}`, 4 + 0.04},
		{"claude-opus-5-6", `{"speed":"fast","iterations":[{"type":"message","input_tokens":1000}]}`, 0.008},
		{"gpt-5.6-sol", `{"input_tokens":272000,"output_tokens":1000}`, 1.088 + 0.02},
		{"gpt-5.6-sol", `{"input_tokens":300000,"input_tokens_details":{"cached_tokens":200000},"output_tokens":1000}`, 0.8 + 0.16 + 0.03},
		{"gemini-3-pro-preview", `{"promptTokenCount":300000,"candidatesTokenCount":1000}`, 1.2 + 0.018},
	} {
		model, _ := llm.Lookup(c.model)
		usage, _ := wire.ParseUsage([]byte(c.usage))
		if got := model.Prices.Dollars(usage); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s with %s costs $%v, want $%v", c.model, c.usage, got, c.want)
		}
	}
}

func TestARelativeLendsItsProportionsAndNeverItsPrices(t *testing.T) {
	const unlisted = "claude-opus-9"
	if model := llm.Nearest(unlisted); model.Window == 0 || model.Prices != nil {
		t.Errorf("%s has a window of %d, and the prices %+v", unlisted, model.Window, model.Prices)
	}
	if got, want := *llm.Proportions(unlisted), (llm.Prices{Input: 1, Output: 5, CacheRead: 0.05, CacheWrite: 1.25}); got != want {
		t.Errorf("its proportions are %+v, want %+v", got, want)
	}
	if got := llm.Proportions("test-model"); got != nil {
		t.Errorf("a stranger has the proportions %+v", got)
	}
}
