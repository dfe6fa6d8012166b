package archive

import (
	"time"

	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

// Stamp differs after any write to the file. It takes no lock, and is empty if the file can't be read.
func (f File) Stamp() string { return f.file.Stamp() }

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

// Sampler reads single messages of a task for an observer. It doesn't load the others' nodes, which is most of the work of a Look.
type Sampler struct{ s *Snapshot }

// Sample returns a Sampler for a file in the present format.
func (f File) Sample(patience time.Duration) (r Sampler, err error) {
	err = f.file.Peek(patience, func(tx *store.Tx) {
		// What is dropped is worked out from all nodes.
		if r.s = f.withoutNodes(tx, patience); r.s.head.Drops != nil {
			r.s.withNodes(tx)
		} else {
			r.s.nodes = make([]Node, r.s.head.NodeCount)
		}
	})
	return r, err
}

// Sampler returns a Sampler of the snapshot's messages.
func (s *Snapshot) Sampler() Sampler { return Sampler{s} }

// Edition is that of the task when it was sampled.
func (r Sampler) Edition() Edition { return r.s.Progress().Edition }

// Chapters lists all of the task's chapters, without what is dropped.
func (r Sampler) Chapters() []Chapter { return r.s.Chapters() }

// Message is Scan for one node or the LastReply, and also gives its date.
func (r Sampler) Message(number int) (*chat.Message, time.Time, error) {
	if number > r.s.NodeCount() {
		if reply := r.s.LastReply(); reply.Handle == Handle(number) {
			return reply.Message, r.s.Summary().Date(), nil
		}
		return nil, time.Time{}, ErrNotFound
	}
	var raw []byte
	err := r.s.read(func(tx *store.Tx) {
		if raw = tx.Get(store.Originals, number); r.s.Node(number).Role == "" {
			tx.Decode(store.Nodes, number, r.s.Node(number))
		}
	})
	if err != nil {
		return nil, time.Time{}, err
	}
	message, err := r.s.restore(number, raw)
	return message, r.s.DateOf(number), err
}
