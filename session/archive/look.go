package archive

import (
	"time"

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
