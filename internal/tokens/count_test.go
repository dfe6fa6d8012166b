package tokens

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

func loadPlain() *tiktoken.Tiktoken {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	plain, err := tiktoken.GetEncoding(tiktoken.MODEL_O200K_BASE)
	if err != nil {
		panic(err)
	}
	return plain
}

var plain = sync.OnceValue(loadPlain)

func checkCount(t *testing.T, text string) {
	t.Helper()
	if got, want := Count(text), len(plain().EncodeOrdinary(text)); got != want {
		t.Fatalf("Count(%.300q) = %d, tiktoken-go counts %d", text, got, want)
	}
}

// fragments holds every class of character, and each special case of the pattern.
var fragments = []string{
	"a", "e", "Z", "hello", "World", "HTTP", "ing", "é", "É", "ǅ", "ʰ", "中", "文", "の", "한", "ก", "क", "ि", "\u0301", "я", "Ж", "ſ", "K",
	"'", "'s", "'T", "'re", "'VE", "'m", "'lL", "'d", "'l", "0", "42", "½", "Ⅷ", "٣",
	" ", " ", "  ", "\t", "\n", "\r", "\r\n", "\v", "\u0085", "\u00a0", "\u2028", "\u3000", "\u200b", "\ufeff",
	"/", "=", "-", ".", "{", `"`, "_", "─", "，", "😀", "👩‍💻", "\x00", "\x1c", "\ufffd", "\xff", "\x80", "\xe2\x80", "\xed\xa0\xbd", "<|endoftext|>",
}

func randomText(random *rand.Rand, parts int) string {
	var text strings.Builder
	for range random.IntN(parts + 1) {
		repeats := 1
		if random.IntN(12) == 0 {
			repeats += random.IntN(20)
		}
		text.WriteString(strings.Repeat(fragments[random.IntN(len(fragments))], repeats))
	}
	return text.String()
}

func TestCountsEqualTiktokenOnRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		checkCount(t, randomText(random, 12))
	}
}

func TestCountsEqualTiktokenOnLongPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	alphabets := []string{"ab", "acgt", "etaoinshrdlu", "AB", "=-", "=-*#_/.", " \t", " \n", "中文的一是", "กาน้", "😀🎉", "─│═", "აბგ", "ሀለ"}
	for range 300 {
		alphabet := []rune(alphabets[random.IntN(len(alphabets))])
		longestRun := []int{1, 4, 200}[random.IntN(3)]
		var piece strings.Builder
		for piece.Len() < 800 {
			piece.WriteString(strings.Repeat(string(alphabet[random.IntN(len(alphabet))]), 1+random.IntN(longestRun)))
		}
		checkCount(t, piece.String())
	}
	for _, fragment := range fragments {
		checkCount(t, strings.Repeat(fragment, 1100/len(fragment)))
	}
}

func TestCountsEqualTiktokenOnRealText(t *testing.T) {
	for _, text := range sampleTexts(t) {
		checkCount(t, text[:min(len(text), 20_000)])
	}
}

func TestSpecialTokenIsOrdinaryText(t *testing.T) {
	if got := Count("<|endoftext|>"); got != 7 {
		t.Errorf("Count = %d, want 7", got)
	}
}

// The memo holds all that tiktoken-go was given, so a small memo shows that the work was linear.
func TestLongRunIsMergedInAFewSmallWindows(t *testing.T) {
	for _, fragment := range fragments {
		e := withEmptyMemo()
		e.count(strings.Repeat(fragment, 200_000/len(fragment)))
		if len(e.memo) > 300 {
			t.Errorf("a run of %q took %d merges", fragment, len(e.memo))
		}
		for window := range e.memo {
			if len(window) > 1024 {
				t.Errorf("a run of %q merged %d bytes at once", fragment, len(window))
			}
		}
	}
}

func TestMemoStaysBounded(t *testing.T) {
	e := withEmptyMemo()
	const pieces = 2 * memoBytes / memoOverhead
	for i := range pieces {
		e.merge(fmt.Sprint(i))
	}
	if len(e.memo) > pieces/2 {
		t.Errorf("the memo holds %d of %d pieces", len(e.memo), pieces)
	}
}

func TestConcurrentCountsAgree(t *testing.T) {
	text := randomText(rand.New(rand.NewPCG(3, 3)), 5000)
	want := len(plain().EncodeOrdinary(text))
	e := withEmptyMemo()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := e.count(text); got != want {
				t.Errorf("count = %d, want %d", got, want)
			}
		})
	}
	group.Wait()
}

func TestVocabularyEqualsTheOfflineLoaders(t *testing.T) {
	want, err := loader.NewOfflineLoader().LoadTiktokenBpe("o200k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	e := sharedEncoder()
	if len(e.ranks) != len(want) || len(want) != vocabularySize {
		t.Fatalf("%d tokens, want %d", len(e.ranks), len(want))
	}
	for token, rank := range want {
		if e.ranks[token] != rank || int(e.sizes[rank]) != len(token) || len(token) > longestToken {
			t.Fatalf("token %q has rank %d and size %d, want rank %d", token, e.ranks[token], e.sizes[rank], rank)
		}
	}
}

func TestCountsAddUpAtSeams(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 5000 {
		text := randomText(random, 8)
		for offset := 1; offset < len(text); offset++ {
			if isSeam(text, offset) && Count(text[:offset])+Count(text[offset:]) != Count(text) {
				t.Fatalf("%q + %q is no seam", text[:offset], text[offset:])
			}
		}
	}
}

func FuzzCount(f *testing.F) {
	f.Add(strings.Join(fragments, ""), uint8(9))
	f.Add("We'll  see:\r\n\t/* 12345 */ HTTPServer", uint8(3))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		checkCount(t, text)
		head, tail := Head(text, int(limit)), Tail(text, int(limit))
		if Count(head) > int(limit) || Count(tail) > int(limit) || utf8.ValidString(text) && !utf8.ValidString(head+" "+tail) {
			t.Fatalf("within %d tokens: head %q, tail %q", limit, head, tail)
		}
	})
}

func withEmptyMemo() *encoder {
	shared := sharedEncoder()
	return &encoder{ranks: shared.ranks, sizes: shared.sizes, bpe: shared.bpe, memo: map[string][]uint8{}}
}
