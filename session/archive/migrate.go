package archive

import (
	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

// migrations holds one step for each earlier format, under the version that it starts from.
// The steps that a file lacks run in one transaction, when its task is first used.
var migrations = store.Migrations{
	1: rehash,
}

// rehash works out again all that a file has hashed: its messages' identities, and its preamble's digest.
// Format 1 hashed messages as the agents' profiles had split them, and numbers as floats.
func rehash(tx *store.Tx) {
	stored := loadHead(tx)
	var preamble Preamble
	tx.Decode(store.Frames, 0, &preamble)

	oldDigest := stored.Preamble.Digest
	stored.Preamble.Digest = preamble.measure(stored.Preamble).Digest
	rekey := func(key *ContextKey) {
		if key != nil && key.Preamble == oldDigest {
			key.Preamble = stored.Preamble.Digest
		}
	}
	rekey(stored.Served)
	if anchor := stored.Counting.Anchor; anchor != nil {
		rekey(&anchor.Key)
	}

	for number := 1; number <= stored.NodeCount; number++ {
		n := rehashed(tx, &stored, number)
		rekey(&n.Answered)
		tx.Encode(store.Nodes, number, n)
	}
	tx.Encode(store.Meta, headKey, stored)
}

// rehashed identifies a node by its message as the client last sent it, which is how it will send it next.
// One that no longer parses keeps its hash, and stays stored.
func rehashed(tx *store.Tx, stored *head, number int) (n Node) {
	tx.Decode(store.Nodes, number, &n)
	raw := lastSent(tx, number)
	if len(raw) == 0 {
		raw = tx.Get(store.Originals, number)
	}
	if message, err := stored.Summary.Format.Restore(raw); err == nil {
		n.identify(message)
	}
	return n
}

// openingsOf lists the messages of an older file that follow nothing but system messages, with their present hashes.
func openingsOf(tx *store.Tx) (openings []Node) {
	stored := loadHead(tx)
	afterSystem := map[int]bool{0: true}
	for number := 1; number <= stored.NodeCount; number++ {
		var n Node
		tx.Decode(store.Nodes, number, &n)
		switch {
		case !afterSystem[n.Parent]:
		case n.Role == chat.System:
			afterSystem[number] = true
		default:
			openings = append(openings, rehashed(tx, &stored, number))
		}
	}
	return openings
}
