package archive

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"

	"condenser/condense"
	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive/internal/store"
)

// A message is stored as it first came. Clients resend it with small differences, such as a moved cache mark.
// The last such spelling is stored too, and is what goes up.

const (
	// At most scanBytes or scanMessages are read under one hold of the file's lock.
	scanBytes    = 4 << 20
	scanMessages = 500
)

// Scan gives fn the originals of some nodes, without what is dropped. It parses them while the file is closed.
func (s *Snapshot) Scan(ctx context.Context, numbers []int, fn func(condense.Entry)) error {
	for len(numbers) > 0 {
		var raws [][]byte
		err := s.read(func(tx *store.Tx) {
			for size := 0; size < scanBytes && len(raws) < min(len(numbers), scanMessages); size += len(raws[len(raws)-1]) {
				raws = append(raws, tx.Get(store.Originals, numbers[len(raws)]))
			}
		})
		if err != nil {
			return err
		}
		for i, raw := range raws {
			message, err := s.restore(numbers[i], raw)
			if err != nil {
				return err
			}
			fn(condense.Entry{Message: message, Handle: Handle(numbers[i])})
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		numbers = numbers[len(raws):]
	}
	return nil
}

// Entries reads some nodes' messages in their present versions. Those in the context come as the client last sent them.
func (s *Snapshot) Entries(numbers []int) ([]condense.Entry, error) {
	entries := make([]condense.Entry, len(numbers))
	var unread, places []int
	for i, number := range numbers {
		entries[i] = condense.Entry{Message: s.shown[number], Handle: Handle(number)}
		if s.shown[number] == nil {
			unread, places = append(unread, s.head.version(number)), append(places, i)
		}
	}
	err := s.Scan(context.Background(), unread, func(entry condense.Entry) { entries[places[0]].Message, places = entry.Message, places[1:] })
	return entries, err
}

// Originals returns the history's messages, byte for byte as they came.
func (s *Snapshot) Originals() ([]json.RawMessage, error) {
	raws := make([]json.RawMessage, len(s.branch))
	return raws, s.read(func(tx *store.Tx) {
		for i, number := range s.branch {
			raws[i] = tx.Get(store.Originals, s.head.version(number))
		}
	})
}

// Kept returns a stored message that the context shows, as the client last sent it, less what is dropped. It is nil for any other.
func (s *Snapshot) Kept(number int) *chat.Message { return s.shown[number] }

// Shown is Kept, but shortened if the condensation in force has done that, which isCut reports.
func (s *Snapshot) Shown(number int) (message *chat.Message, isCut bool) {
	if s.isCut(number) && s.shown[number] != nil {
		message, _ = s.builder.Restore(s.layer.Trims[Handle(number)]) // we wrote it
		return message, true
	}
	return s.shown[number], false
}

// Matches reports whether a node holds a message, however that is spelled.
func (s *Snapshot) Matches(number int, message *chat.Message) bool {
	identity := message.Identity()
	return bytes.Equal(s.Node(number).Identity, identity[:])
}

// present reads the original of a node's present version, without what is dropped.
func (s *Snapshot) present(tx *store.Tx, number int) *chat.Message {
	version := s.head.version(number)
	message, err := s.restore(version, tx.Get(store.Originals, version))
	return s.checked(tx, message, err)
}

// checked fails the transaction for a message that no longer parses, and gives it a placeholder with which to reach its end.
func (s *Snapshot) checked(tx *store.Tx, message *chat.Message, err error) *chat.Message {
	if tx.Fail(err); err != nil {
		return s.Format().UserText(withdrawnNote)
	}
	return message
}

// reader reads messages as the task's agent means them.
func (s *Snapshot) reader() *agent.Reader { return agent.ReaderFor(s.head.Profile) }

// restore reads a node's original. One that was inherited keeps its own format and profile, and loses its host's instructions.
func (s *Snapshot) restore(number int, raw []byte) (*chat.Message, error) {
	n := s.Node(number)
	message := s.kept[number]
	if message == nil || !bytes.Equal(message.Raw, raw) {
		var err error
		if message, err = s.FormatOf(number).Restore(raw); err != nil {
			return nil, err
		}
	}
	message = s.readerOf(n).Read(message)
	shown := s.visible(number, message)
	isAsStored := shown == message
	if n.Origin != nil {
		shown = shown.HandedOver()
	}
	if isAsStored && shown != s.kept[number] {
		shown.Presize(n.Size)
	}
	return shown, nil
}

// readerOf reads a node's message as the agent that wrote it means it.
func (s *Snapshot) readerOf(n *Node) *agent.Reader {
	if n.Origin != nil {
		return agent.ReaderFor(n.Origin.Profile)
	}
	return s.reader()
}

// FormatOf is the wire format of a node's message.
func (s *Snapshot) FormatOf(number int) wire.Format { return s.Node(number).formatIn(s.Format()) }

func (n *Node) formatIn(own wire.Format) wire.Format {
	if n.Origin != nil {
		return n.Origin.Format
	}
	return own
}

// asLastSent reads a message as the client last sent it, or nil if it then left it out.
func (s *Snapshot) asLastSent(tx *store.Tx, number int) *chat.Message {
	version := s.head.version(number)
	if tx.Lookup(store.Spellings, version) == nil {
		return s.WithDropped().present(tx, number)
	}
	raw := lastSent(tx, version)
	if len(raw) == 0 {
		return nil
	}
	message, err := s.Format().Restore(raw)
	return s.checked(tx, message, err)
}

func lastSent(tx *store.Tx, number int) []byte {
	original, encoded := tx.Get(store.Originals, number), tx.Lookup(store.Spellings, number)
	if encoded == nil {
		return original
	}
	start, end := binary.BigEndian.Uint32(encoded), binary.BigEndian.Uint32(encoded[4:])
	return slices.Concat(original[:start], encoded[8:], original[len(original)-int(end):])
}

// difference encodes a spelling as the lengths of the start and end that it shares with
// the original, then its middle. A moved cache mark thus doesn't store a picture again.
func difference(original, spelling []byte) []byte {
	start, end, most := 0, 0, min(len(original), len(spelling))
	for start < most && original[start] == spelling[start] {
		start++
	}
	for end < most-start && original[len(original)-1-end] == spelling[len(spelling)-1-end] {
		end++
	}
	encoded := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(start)), uint32(end))
	return append(encoded, spelling[start:len(spelling)-end]...)
}

// storeSpelling remembers how the client now writes a stored message.
func (c *Change) storeSpelling(at step) {
	var spelling []byte
	if at.message != nil {
		spelling = at.message.Raw
	}
	c.task.sums[at.node] = at.sum
	version := c.next.head.version(at.node)
	if c.next.Node(version).Erased != "" {
		return
	}
	original, stored := c.tx.Get(store.Originals, version), c.tx.Lookup(store.Spellings, version)
	encoded := difference(original, spelling)
	if (stored == nil && bytes.Equal(original, spelling)) || bytes.Equal(stored, encoded) {
		return
	}
	c.tx.Put(store.Spellings, version, encoded)
	c.next.head.Respelled++
	c.next.kept[at.node], c.isStale = nil, true
	if at.message != nil {
		c.next.kept[at.node] = detach(c.next.Format(), at.message)
	}
}
