package gateway_test

import (
	"fmt"
	"math"
	"testing"

	"condenser/internal/llm"
	"condenser/internal/llm/llmtest"
)

func TestARequestForFastModeDoublesTheNetResult(t *testing.T) {
	r := newRig(t, builtinOn, 8000, llmtest.Config{})
	net := func(instruction, speed string) float64 {
		c := converse(llm.Anthropic, instruction)
		for turn := range 30 {
			r.ask(c.work(fmt.Sprint("a", turn)), object{"model": "claude-opus-5-6", "speed": speed})
		}
		return r.call("store/stats", object{}).Get("net.dollars").Num
	}
	usual := net("Survey the pumps.", "standard")
	if fast := net("Survey the vents.", "fast") - usual; usual == 0 || math.Abs(fast/usual-2) > 0.1 {
		t.Errorf("the net result is $%v, and $%v in fast mode", usual, fast)
	}
}
