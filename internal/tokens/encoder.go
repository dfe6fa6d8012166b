package tokens

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

const (
	// memoBytes bounds the memo, counting memoOverhead an entry. A full memo starts afresh.
	memoBytes    = 4 << 20
	memoOverhead = 64

	// mergeStep is how many new bytes of a long piece are merged at once.
	mergeStep = 96
)

// encoder merges pieces into tokens. It describes a result by the size in bytes of each token.
type encoder struct {
	ranks map[string]int
	sizes []uint8 // by rank
	bpe   *tiktoken.Tiktoken

	recent recentPieces

	mu       sync.RWMutex
	memo     map[string][]uint8
	memoUsed int
}

var sharedEncoder = sync.OnceValue(newEncoder)

func newEncoder() *encoder {
	// tiktoken-go keeps this map. Filling it afterwards spares the decoding tables, which take most of
	// its load time and which counting never reads. The pattern takes any input as one piece.
	ranks, sizes := make(map[string]int, vocabularySize), make([]uint8, vocabularySize)
	core, err := tiktoken.NewCoreBPE(ranks, nil, `(?s).+`)
	mustBeWhole(err)
	// One shared string is quicker to make than a string a token.
	var joined strings.Builder
	joined.Grow(vocabularyBytes)
	for rank, token := range vocabulary {
		joined.Write(token)
		sizes[rank] = uint8(len(token))
	}
	rest := joined.String()
	for rank, size := range sizes {
		ranks[rest[:size]] = rank
		rest = rest[size:]
	}
	return &encoder{ranks: ranks, sizes: sizes, bpe: tiktoken.NewTiktoken(core, nil, nil), memo: map[string][]uint8{}}
}

// merge returns the tokens of a piece, in time quadratic in its size. The result is read-only.
func (e *encoder) merge(piece string) []uint8 {
	e.mu.RLock()
	tokens, seen := e.memo[piece]
	e.mu.RUnlock()
	if seen {
		return tokens
	}
	ranks := e.bpe.EncodeOrdinary(piece)
	tokens = make([]uint8, len(ranks))
	for i, rank := range ranks {
		tokens[i] = e.sizes[rank]
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	cost := len(piece) + len(tokens) + memoOverhead
	if e.memoUsed += cost; e.memoUsed > memoBytes {
		clear(e.memo)
		e.memoUsed = cost
	}
	e.memo[strings.Clone(piece)] = tokens // a substring would keep the caller's whole text alive
	return tokens
}

// mergeLong gives the same tokens as merge, in linear time, by extending the piece a step at a time.
func (e *encoder) mergeLong(piece string) []uint8 {
	var tokens []uint8
	for done := 0; done < len(piece); {
		end := runeStart(piece, min(done+mergeStep, len(piece)))
		tokens = e.extend(tokens, piece[:end], done)
		done = end
	}
	return tokens
}

// extend turns the tokens of text[:done] into the tokens of text.
//
// A sequence of tokens is the encoding of its text exactly when each neighbouring pair is the encoding
// of its own text. So two encodings that have a token in the same place can be joined there. extend
// merges the last few tokens again with the new bytes, and reaches further back until they share one.
func (e *encoder) extend(tokens []uint8, text string, done int) []uint8 {
	kept, keptEnd := len(tokens), done
	for reach := 2; ; reach *= 2 {
		for ; kept > 0 && len(tokens)-kept < reach; kept-- {
			keptEnd -= int(tokens[kept-1])
		}
		start := runeStart(text, keptEnd) // a token may start inside a rune; tiktoken-go's input may not
		fresh := e.merge(text[start:])
		if start == 0 {
			return append(tokens[:0], fresh...)
		}
		if i, j, ok := sharedToken(tokens[kept:], keptEnd, fresh, start); ok {
			return append(tokens[:kept+i], fresh[j:]...)
		}
	}
}

// sharedToken finds the first token that covers the same bytes in a and b, which start at the given offsets.
func sharedToken(a []uint8, aOffset int, b []uint8, bOffset int) (i, j int, ok bool) {
	for i < len(a) && j < len(b) {
		switch {
		case aOffset == bOffset && a[i] == b[j]:
			return i, j, true
		case aOffset <= bOffset:
			aOffset += int(a[i])
			i++
		default:
			bOffset += int(b[j])
			j++
		}
	}
	return 0, 0, false
}

// runeStart moves an offset back to the start of the rune that holds it.
func runeStart(text string, offset int) int {
	for start := offset; start >= 0 && start > offset-utf8.UTFMax && start < len(text); start-- {
		if utf8.RuneStart(text[start]) {
			if _, size := utf8.DecodeRuneInString(text[start:]); start+size > offset {
				return start
			}
			break
		}
	}
	return offset
}
