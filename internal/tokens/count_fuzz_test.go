package tokens

import (
	"testing"

	"condenser/internal/fuzzing"
)

func FuzzLongRuns(f *testing.F) {
	seeds := []fuzzing.Pattern{{Middle: "a"}, {Middle: "aB"}, {Middle: " "}, {Middle: " \n"}, {Middle: "=-"}, {Middle: "§"}, {Middle: "絶A"}, {Middle: "\u0301"}, {Middle: "\xff"}}
	fuzzing.Texts(f, seeds, func(t *testing.T, text string) {
		limit := Count(text) / 2
		if head, tail := Count(Head(text, limit)), Count(Tail(text, limit)); head > limit || tail > limit {
			t.Errorf("the head has %d tokens and the tail %d, where %d fit", head, tail, limit)
		}
	})
}
