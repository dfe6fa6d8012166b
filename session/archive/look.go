package archive

import (
	"time"

	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

// Stamp differs after any write to the file. It takes no lock, and is empty if the file can't be read.
func (f File) Stamp() string { return f.file.Stamp() }

// HasPins is much quicker than a Look. It is false for a file that can't be read.
func (f File) HasPins(patience time.Duration) (has bool) {
	_ = f.file.Peek(patience, func(tx *store.Tx) { has = len(loadHead(tx).Pins) > 0 })
	return has
}

// Look is Peek for a task's messages and chapters, and is much quicker than a Read.
// The snapshot has no context, condensations or additions. Only a file of an older format is read whole, and migrated.
func (f File) Look(patience time.Duration) (*Snapshot, error) {
	s, err := f.LookUnmigrated(patience, nil)
	if s == nil && err == nil {
		return (&Task{file: f.file.Open(migrations)}).Read()
	}
	return s, err
}

// LookUnmigrated is Look, but leaves a file of an older format as it is. It gives nil for one, unless isWanted accepts
// the messages with which its histories open: that one is migrated in memory.
func (f File) LookUnmigrated(patience time.Duration, isWanted func(openings []Node) bool) (s *Snapshot, err error) {
	err = f.file.Peek(patience, func(tx *store.Tx) {
		if tx.Version() < Version {
			if isWanted == nil || !isWanted(openingsOf(tx)) {
				return
			}
			tx.Migrate(migrations)
		}
		s = f.withoutNodes(tx, patience).withNodes(tx)
	})
	return s, err
}

func (f File) withoutNodes(tx *store.Tx, patience time.Duration) *Snapshot {
	s := &Snapshot{head: loadHead(tx), source: source{file: f.file.Open(migrations), patience: patience}}
	s.chapters = loadRest(tx, store.Chapters, s.chapters, s.head.ChapterCount)
	return s
}

func (s *Snapshot) withNodes(tx *store.Tx) *Snapshot {
	s.nodes = loadRest(tx, store.Nodes, make([]Node, 0, s.head.NodeCount), s.head.NodeCount)
	s.moveTo(s.head.Tip)
	s.findDropped()
	return s
}

// Sampler reads single messages of a task. A Snapshot is one.
type Sampler interface {
	Progress() Progress
	Chapters() []Chapter
	Message(number int) (*chat.Message, time.Time, error)
}

// Sample is Look for a file in the present format, but loads a node only when its message is read. Nodes are most of the work of a Look.
func (f File) Sample(patience time.Duration) (Sampler, error) {
	var s *Snapshot
	err := f.file.Peek(patience, func(tx *store.Tx) {
		// What is dropped is worked out from all nodes.
		if s = f.withoutNodes(tx, patience); s.head.Drops != nil {
			s.withNodes(tx)
		} else {
			s.nodes = make([]Node, s.head.NodeCount)
		}
	})
	return s, err
}

// Message is Scan for one node or the LastReply, and also gives its date.
func (s *Snapshot) Message(number int) (*chat.Message, time.Time, error) {
	if number > s.NodeCount() {
		if reply := s.LastReply(); reply.Handle == Handle(number) {
			return reply.Message, s.Summary().Date(), nil
		}
		return nil, time.Time{}, ErrNotFound
	}
	var raw []byte
	err := s.read(func(tx *store.Tx) {
		if raw = tx.Get(store.Originals, number); s.Node(number).Role == "" {
			tx.Decode(store.Nodes, number, s.Node(number))
		}
	})
	if err != nil {
		return nil, time.Time{}, err
	}
	message, err := s.restore(number, raw)
	return message, s.DateOf(number), err
}
