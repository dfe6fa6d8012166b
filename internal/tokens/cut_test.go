package tokens

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestHeadAndTailAreTheLongestThatFit(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 3000 {
		text := randomText(random, 14)
		if len(text) > wordReach {
			continue
		}
		limit := 1 + random.IntN(Count(text)+1)
		var head, tail string
		for offset := range text + "." {
			if Count(text[:offset]) <= limit {
				head = text[:offset]
			}
			if tail == "" && Count(text[offset:]) <= limit {
				tail = text[offset:]
			}
		}
		if got := Head(text, limit); got != head {
			t.Fatalf("Head(%q, %d) = %q, want %q", text, limit, got, head)
		}
		if got := Tail(text, limit); got != tail {
			t.Fatalf("Tail(%q, %d) = %q, want %q", text, limit, got, tail)
		}
	}
}

func TestCutsOfLongTextFillTheLimit(t *testing.T) {
	for _, unit := range []string{"=", " ", "7", "😀", "中文", "word ", "a line of output\n"} {
		text := strings.Repeat(unit, 1<<20)
		for _, part := range []string{Head(text, 500), Tail(text, 500)} {
			if got := Count(part); got > 500 || got < 497 || !utf8.ValidString(part) {
				t.Errorf("a cut of repeated %q has %d tokens; valid: %t", unit, got, utf8.ValidString(part))
			}
		}
	}
}

func TestCutsAtExtremeLimits(t *testing.T) {
	for limit, want := range map[int]string{-1: "", 0: "", math.MaxInt: "some text"} {
		if head, tail := Head("some text", limit), Tail("some text", limit); head != want || tail != want {
			t.Errorf("limit %d: head %q and tail %q, want %q", limit, head, tail, want)
		}
	}
}
