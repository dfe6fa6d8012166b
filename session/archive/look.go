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
	s := &Snapshot{source: source{file: f.file.Open(migrations), patience: patience}}
	isOld := false
	err := f.file.Peek(patience, func(tx *store.Tx) {
		if isOld = tx.Version() < Version; isOld {
			return
		}
		tx.Decode(store.Meta, headKey, &s.head)
		s.nodes = loadRest(tx, store.Nodes, make([]Node, 0, s.head.NodeCount), s.head.NodeCount)
		s.chapters = loadRest(tx, store.Chapters, s.chapters, s.head.ChapterCount)
		s.moveTo(s.head.Tip)
		s.findDropped()
	})
	if isOld {
		return (&Task{file: s.source.file}).Read()
	}
	return s, err
}

// Sampler reads single messages of a task for an onlooker. It doesn't load the others' nodes, which is most of the work of a Look.
type Sampler struct{ s *Snapshot }

// Sample returns a Sampler for a file in the present format.
func (f File) Sample(patience time.Duration) (Sampler, error) {
	s := &Snapshot{source: source{file: f.file.Open(migrations), patience: patience}}
	err := f.file.Peek(patience, func(tx *store.Tx) {
		tx.Decode(store.Meta, headKey, &s.head)
		s.chapters = loadRest(tx, store.Chapters, s.chapters, s.head.ChapterCount)
	})
	// What is dropped is worked out from all nodes.
	if s.nodes = make([]Node, s.head.NodeCount); err == nil && s.head.Drops != nil {
		s, err = f.Look(patience)
	}
	return Sampler{s}, err
}

// Sampler returns one for the snapshot.
func (s *Snapshot) Sampler() Sampler { return Sampler{s} }

// Edition is the task's.
func (r Sampler) Edition() Edition { return r.s.Progress().Edition }

// Chapters is as in Snapshot.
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
