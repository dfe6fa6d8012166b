// Package fuzzing gives a fuzz target long texts, and bounds the time and the stack that it takes on each.
//
// A fuzzer's own inputs are too short to show quadratic time or deep recursion. So it mutates a Pattern, whose middle
// is repeated. A plain `go test` runs each seed at a small size, with no bound. `make fuzz` sets the bound.
package fuzzing

import (
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"
)

// limitVariable holds the time that one input may take, such as "3s".
const limitVariable = "CONDENSER_FUZZ_LIMIT"

const (
	// A text has about 1<<scale bytes.
	seedScale, largestScale = 10, 17
	// largestStack is too small for a call on each level of the largest text.
	largestStack = 2 << 20
)

// A Pattern is a text whose Middle is repeated. Each § in it becomes the number of its copy, so that copies can differ.
type Pattern struct{ Start, Middle, End string }

// Text repeats the middle until it has at least size bytes.
func (p Pattern) Text(size int) string {
	var middle strings.Builder
	for n := 0; p.Middle != "" && middle.Len() < size; n++ {
		middle.WriteString(strings.ReplaceAll(p.Middle, "§", strconv.Itoa(n)))
	}
	return p.Start + middle.String() + p.End
}

// Texts fuzzes a function that reads a text.
func Texts(f *testing.F, seeds []Pattern, read func(t *testing.T, text string)) {
	limit := timeLimit(f)
	for _, seed := range seeds {
		f.Add(seed.Start, seed.Middle, seed.End, uint8(seedScale))
		if limit > 0 {
			f.Add(seed.Start, seed.Middle, seed.End, uint8(largestScale))
		}
	}
	f.Fuzz(func(t *testing.T, start, middle, end string, scale uint8) {
		pattern := Pattern{start, middle, end}
		text := pattern.Text(1 << (scale % (largestScale + 1)))
		if limit > 0 {
			defer debug.SetMaxStack(debug.SetMaxStack(largestStack))
		}
		// Go's fuzzer itself ends a reader that never returns.
		began := time.Now()
		read(t, text)
		if took := time.Since(began); limit > 0 && took > limit {
			t.Errorf("%d bytes of %q took %v, and the limit is %v", len(text), pattern, took, limit)
		}
	})
}

// timeLimit is zero outside a fuzz run.
func timeLimit(f *testing.F) time.Duration {
	setting := os.Getenv(limitVariable)
	if setting == "" {
		return 0
	}
	limit, err := time.ParseDuration(setting)
	if err != nil {
		f.Fatalf("%s: %v", limitVariable, err)
	}
	return limit
}
