package match

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive"
)

var hashSeed = maphash.MakeSeed()

// The memo is emptied at this size, a few megabytes.
const maxMemoFingerprints = 100_000

// fingerprint is what matching needs of one message.
type fingerprint struct {
	identity chat.Identity
	// fromHost marks a system message.
	fromModel, fromHost bool
	// turn is the message's turnKey. A stored node has none.
	turn string
	// size is in bytes. A stored node has none.
	size int
	// hasOwnID marks a result whose call has an id that a provider made up. A stored node has none.
	hasOwnID bool
	// Clients drop old reasoning, so it is no part of a chain.
	onlyReasoning bool
	// results stands for the identity in a chain, as clients clear old results.
	results string
	// isSummary marks an agent's own summary, asksSummary a request for one, and isLong more than a human types for that.
	isSummary, asksSummary, isLong bool
}

// longRequest is the length in bytes from which a request for a summary is taken for an agent's.
const longRequest = 300

func fingerprintOfNode(n archive.Node) fingerprint {
	return fingerprint{
		identity: chat.Identity(n.Identity), fromModel: n.Role == chat.Assistant, fromHost: n.Role == chat.System,
		onlyReasoning: n.Skippable, results: string(n.Results),
	}
}

func fingerprintOf(message *chat.Message) fingerprint {
	f := fingerprintOfNode(archive.NodeOf(message))
	f.isSummary, f.turn, f.size = message.HoldsSummary(), turnKey(message), len(message.Raw)
	f.hasOwnID = slices.ContainsFunc(message.Paired(chat.Result), func(result chat.Part) bool { return result.Tool == "" || !strings.Contains(result.ID, result.Tool) })
	return f
}

// asksForSummary reads the last words of a history's last message.
func asksForSummary(message *chat.Message) (asks, isLong bool) {
	if message.Role == chat.Assistant || message.HoldsSummary() {
		return false, false
	}
	for _, part := range slices.Backward(message.Parts) {
		if part.Kind == chat.Text && part.Author == chat.Human {
			return agent.AsksForSummary(part.Text), len(part.Text) >= longRequest
		}
	}
	return false, false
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
	type place struct {
		before   uint64
		identity chat.Identity
		results  string
	}
	at := place{before: l.hash, results: next.results}
	if next.results == "" {
		at.identity = next.identity
	}
	return link{next, maphash.Comparable(hashSeed, at), l.replies}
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
	return c.replies() > 1 || (c.replies() == 1 && !c.last().fromModel)
}

// contains reports whether the two chains have the same first n links.
func (c chain) contains(other chain, n int) bool {
	return len(c) >= n && len(other) >= n && c[n-1].hash == other[n-1].hash
}

// fingerprintMemo spares parsing what a client resends every turn.
type fingerprintMemo struct {
	mu           sync.RWMutex
	fingerprints map[messageBytes]fingerprint
}

type messageBytes struct {
	format wire.Format
	hash   uint64
}

func (m *fingerprintMemo) chain(format wire.Format, history *archive.History) (chain, error) {
	links := make(chain, 0, history.Len())
	for i := range history.Len() {
		key := messageBytes{format, history.Sum(i)}
		next, known := m.get(key)
		if !known {
			message, err := history.Message(format, i)
			if err != nil {
				return nil, err
			}
			next = fingerprintOf(message)
			if i == history.Len()-1 {
				next.asksSummary, next.isLong = asksForSummary(message)
			}
			m.put(key, next)
		}
		if !next.onlyReasoning {
			links = append(links, links.last().then(next))
		}
	}
	return links, nil
}

func (m *fingerprintMemo) get(key messageBytes) (fingerprint, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	found, known := m.fingerprints[key]
	return found, known
}

func (m *fingerprintMemo) put(key messageBytes, f fingerprint) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.fingerprints == nil || len(m.fingerprints) > maxMemoFingerprints {
		m.fingerprints = map[messageBytes]fingerprint{}
	}
	m.fingerprints[key] = f
}

// hashTools goes by the tools' names, which outlast changes to their descriptions and cache marks. No tools give zero.
func hashTools(tools json.RawMessage) uint64 {
	names := wire.ToolNames(tools)
	if len(names) == 0 {
		return 0
	}
	return maphash.String(hashSeed, strings.Join(names, " "))
}
