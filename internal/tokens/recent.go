package tokens

import "sync/atomic"

const (
	// shortPiece is the most bytes that fit a slot beside their length and count.
	shortPiece = 7
	slotBits   = 15
	countMask  = 1<<4 - 1
)

// recentPieces holds the counts of short pieces. It is small enough to stay in the processor's cache,
// which the vocabulary is not. A slot is one word with the whole piece in it, so it needs no lock.
type recentPieces [1 << slotBits]atomic.Uint64

// slot returns where a short piece belongs, and what that slot holds for it, less the count.
func (r *recentPieces) slot(piece string) (*atomic.Uint64, uint64) {
	var key uint64
	for i := range len(piece) {
		key = key<<8 | uint64(piece[i])
	}
	key = key<<8 | uint64(len(piece))<<4
	const goldenRatio = 0x9E3779B97F4A7C15
	return &r[key*goldenRatio>>(64-slotBits)], key
}
