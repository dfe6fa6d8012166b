package session

import (
	"condenser/internal/chat"
	"condenser/session/store"
)

// migrations holds one step for each earlier format, under the version that it starts from.
// The store runs the steps that a file lacks in one transaction, when its task is first used.
var migrations = map[int]store.Migration{
	1: rehash,
}

// rehash works out again all that a file has hashed: its messages' identities, and its frame's digest.
// Format 1 hashed messages as the agents' profiles had split them, and numbers as floats.
func rehash(tx *store.Tx) error {
	var stored head
	var storedFrame frame
	tx.Decode(store.Meta, headKey, &stored)
	tx.Decode(store.Frames, 0, &storedFrame)

	oldDigest := stored.Frame.Digest
	stored.Frame.Digest = storedFrame.summarize(stored.Frame).Digest
	rekey := func(key *contextKey) {
		if key != nil && key.Frame == oldDigest {
			key.Frame = stored.Frame.Digest
		}
	}
	rekey(stored.Served)
	if anchor := stored.Counting.Anchor; anchor != nil {
		rekey(&anchor.Key)
	}

	for number := 1; number <= stored.Nodes; number++ {
		var n node
		tx.Decode(store.Nodes, number, &n)
		rekey(&n.Answered)
		if message := resent(tx, &stored, number); message != nil {
			n.identify(message)
		}
		if err := tx.Encode(store.Nodes, number, n); err != nil {
			return err
		}
	}
	return tx.Encode(store.Meta, headKey, stored)
}

// resent reads a message as its client last sent it, which is how it will send it next.
// It is nil for one that no longer parses, which then keeps its hash and stays stored.
func resent(tx *store.Tx, stored *head, number int) *chat.Message {
	raw := tx.Get(store.Originals, number)
	if encoded := tx.Lookup(store.Spellings, number); encoded != nil {
		if spelling := applyDifference(raw, encoded); len(spelling) > 0 {
			raw = spelling
		}
	}
	message, err := stored.Summary.Format.Restore(raw)
	if err != nil {
		return nil
	}
	return message
}
