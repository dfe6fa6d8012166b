package session

import (
	"encoding/json"
	"hash/maphash"
)

// hashSeed serves hashes that never leave the process.
var hashSeed = maphash.MakeSeed()

// Resent is a whole history as a client sent it. Its bytes are hashed once, and only those not seen before are parsed.
type Resent struct {
	raws []json.RawMessage
	sums []uint64
}

// NewResent hashes a history. It keeps messages, which the caller must not change afterwards.
func NewResent(messages []json.RawMessage) Resent {
	sums := make([]uint64, len(messages))
	for i, raw := range messages {
		sums[i] = maphash.Bytes(hashSeed, raw)
	}
	return Resent{messages, sums}
}

// first is the history's first messages.
func (r Resent) first(count int) Resent { return Resent{r.raws[:count], r.sums[:count]} }
