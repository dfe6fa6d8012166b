package session

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
	"condenser/internal/wire"
)

// The memo is emptied at this size, a few megabytes.
const maxMemoFingerprints = 100_000

// matchSeed serves hashes that never leave the process.
var matchSeed = maphash.MakeSeed()

// fingerprint is what matching needs of one message.
type fingerprint struct {
	identity  chat.Identity
	fromModel bool
	// Clients drop old reasoning, so it is no part of a chain.
	onlyReasoning bool
}

// link is a message in its place. The hash and the count of replies cover all up to it.
type link struct {
	fingerprint
	hash    uint64
	replies int
}

// then returns the link that follows.
func (l link) then(next fingerprint) link {
	if next.onlyReasoning {
		return l
	}
	// In the Responses format one reply is several items.
	if next.fromModel && !l.fromModel {
		l.replies++
	}
	type pair struct {
		before   uint64
		identity chat.Identity
	}
	return link{next, maphash.Comparable(matchSeed, pair{l.hash, next.identity}), l.replies}
}

// chain is a history, for comparing.
type chain []link

func (c chain) last() (last link) {
	if len(c) > 0 {
		last = c[len(c)-1]
	}
	return last
}

func (c chain) replies() int { return c.last().replies }

// hasPast doesn't count a reply at the very end, which is a start written for the model.
func (c chain) hasPast() bool {
	return c.replies() > 1 || c.replies() == 1 && !c.last().fromModel
}

// contains reports whether the two chains have the same first n links.
func (c chain) contains(other chain, n int) bool {
	return len(c) >= n && len(other) >= n && c[n-1].hash == other[n-1].hash
}

// compacts reports whether c has old's last message, earlier than old had it, and at most one reply after that.
func (c chain) compacts(old chain) bool {
	return len(old) > 0 && c.hasPast() && slices.ContainsFunc(c[:min(len(c), len(old)-1)], func(l link) bool {
		return l.identity == old.last().identity && c.replies()-l.replies <= 1
	})
}

// fingerprintMemo spares parsing what a client resends every turn.
type fingerprintMemo struct {
	mu           sync.Mutex
	fingerprints map[spelling]fingerprint
}

type spelling struct {
	format wire.Format
	hash   uint64
}

func (m *fingerprintMemo) chain(format wire.Format, history []json.RawMessage) (chain, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.fingerprints == nil || len(m.fingerprints) > maxMemoFingerprints {
		m.fingerprints = map[spelling]fingerprint{}
	}
	links := make(chain, 0, len(history))
	for i, raw := range history {
		key := spelling{format, maphash.Bytes(matchSeed, raw)}
		next, known := m.fingerprints[key]
		if !known {
			message, err := format.Parse(raw)
			if err != nil {
				return nil, fmt.Errorf("message %d: %w", i+1, err)
			}
			next = fingerprint{message.Identity(), message.Role == chat.Assistant, message.OnlyReasoning()}
			m.fingerprints[key] = next
		}
		if !next.onlyReasoning {
			links = append(links, links.last().then(next))
		}
	}
	return links, nil
}

// hashTools goes by the tools' names, which outlast changes to their descriptions and cache marks. No tools give zero.
func hashTools(tools json.RawMessage) uint64 {
	if list := gjson.ParseBytes(tools); list.IsArray() {
		return maphash.String(matchSeed, list.Get("#.name").Raw+list.Get("#.function.name").Raw)
	}
	return 0
}
