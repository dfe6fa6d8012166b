package narrative_test

import (
	"testing"

	"condenser/condense/narrative"
	"condenser/internal/fuzzing"
	"condenser/internal/tokens"
)

func FuzzModelsReply(f *testing.F) {
	seeds := []fuzzing.Pattern{
		{Middle: "<think>a</think>", End: "Goal: bake."}, {Middle: "a</think>\n"}, {Middle: "<thought>a</think>\n"}, {Middle: "[think]a</think>\n"},
		{Start: "<notes>", Middle: "Step §.\n", End: "</notes>"}, {Middle: "\n "},
	}
	fuzzing.Texts(f, seeds, func(t *testing.T, reply string) {
		const limit = 1000
		if text, err := narrative.Accept(reply, limit, 2*limit); err == nil && (text == "" || tokens.Count(text) > limit) {
			t.Errorf("accepted %.200q", text)
		}
	})
}
