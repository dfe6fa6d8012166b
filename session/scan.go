package session

import (
	"context"
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/store"
)

// original reads a message as it came.
func (t *task) original(tx *store.Tx, number int) (*chat.Message, error) {
	return t.restore(number, tx.Get(store.Originals, number))
}

func (t *task) restore(number int, raw []byte) (*chat.Message, error) {
	message, err := t.format().Restore(raw)
	if err == nil {
		message.Presize(t.node(number).Size)
	}
	return message, err
}

// scanBytes is how much of a history is read under one hold of the file's lock.
const scanBytes = 4 << 20

// scan gives fn the originals of the nodes, parsing them while the file is closed.
func (t *task) scan(numbers []int, fn func(condense.Entry)) error {
	for len(numbers) > 0 {
		var raws [][]byte
		err := t.file.View(func(tx *store.Tx) error {
			var stored head
			tx.Decode(store.Meta, headKey, &stored)
			if stored.Instance != t.head.Instance {
				return ErrNotFound
			}
			for size := 0; size < scanBytes && len(raws) < len(numbers); size += len(raws[len(raws)-1]) {
				raws = append(raws, tx.Get(store.Originals, numbers[len(raws)]))
			}
			return nil
		})
		if err != nil {
			return err
		}
		for i, raw := range raws {
			message, err := t.restore(numbers[i], raw)
			if err != nil {
				return err
			}
			fn(condense.Entry{Message: message, Handle: messageHandle(numbers[i])})
		}
		numbers = numbers[len(raws):]
	}
	return nil
}

// scanUntilCancelled is scan for a slow call.
func (t *task) scanUntilCancelled(ctx context.Context, numbers []int, fn func(condense.Entry)) error {
	const step = 500
	for some := range slices.Chunk(numbers, step) {
		if err := t.scan(some, fn); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// entries reads nodes. What is in the context is already parsed, and comes as the client last spelled it.
func (t *task) entries(numbers []int) ([]condense.Entry, error) {
	entries := make([]condense.Entry, len(numbers))
	var cold, places []int
	for i, number := range numbers {
		entries[i] = condense.Entry{Message: t.live[number], Handle: messageHandle(number)}
		if t.live[number] == nil {
			cold, places = append(cold, t.version(number)), append(places, i)
		}
	}
	err := t.scan(cold, func(entry condense.Entry) { entries[places[0]].Message, places = entry.Message, places[1:] })
	return entries, err
}
