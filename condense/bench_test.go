package condense_test

import (
	"fmt"
	"strings"
	"testing"

	"condenser/condense"
	"condenser/condense/excerpt"
)

func BenchmarkCondense(b *testing.B) {
	for _, size := range []int{160_000, 640_000, 2_500_000} {
		b.Run(fmt.Sprint(size, " tokens"), func(b *testing.B) {
			s := newScript()
			for turn := range size / 8000 {
				s.human(fmt.Sprintf("Step %d: move the loader into its own package, and keep the tests green.", turn))
				s.work(12, 850)
				s.agent(fmt.Sprintf("Step %d is done. The loader now stands alone, and the tests pass.", turn))
			}
			request := s.request(condense.Layer{}, 40_000)
			for b.Loop() {
				if _, err := condense.Condense(request); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(request.Current), "tokens")
		})
	}
}

func BenchmarkRedact(b *testing.B) {
	text := source(1, 250_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		condense.Redact(text)
	}
}

func BenchmarkShrink(b *testing.B) {
	for name, text := range map[string]string{"lines": source(1, 1_500_000), "one line": strings.Repeat("ab=", 5<<20/3)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				excerpt.Shrink(text, 2000, "m1")
			}
		})
	}
}
