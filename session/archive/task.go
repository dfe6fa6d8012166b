package archive

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive/internal/store"
)

// Durability says what a write does when the disk is full or read-only.
type Durability bool

const (
	// MustStore fails. It is for what the client will not send again.
	MustStore Durability = true
	// MayHold carries on in memory, so that an agent's work doesn't end. Nothing is lost by that:
	// such a client sends its whole history each time, and the first write that succeeds stores all.
	MayHold Durability = false
)

// Task is one process's handle on a task. It caches the last snapshot, and checks that against the file's revision.
type Task struct {
	id     string
	file   *store.Handle
	folder Folder
	last   *Snapshot
	// sums hashes the bytes in which a client last sent each node, so that the same bytes are not parsed again.
	sums map[int]uint64
	// preamble does the same for the system prompt and tools.
	preamble preambleMemo
	// firstUnstored is the number of the first node that is in memory only, or would be. It is 0 while no change is held.
	firstUnstored int
}

// Task returns a handle on a task, which need not exist. It touches no file.
func (f Folder) Task(taskID string) *Task {
	return &Task{id: taskID, folder: f, file: f.tasks().File(taskID).Open(migrations)}
}

// Cached is the snapshot of the last read or write, or nil.
func (t *Task) Cached() *Snapshot { return t.last }

// Forget frees the cache.
func (t *Task) Forget() { t.last, t.sums = nil, nil }

// Reset also drops what is held in memory, for a task whose file has gone.
func (t *Task) Reset() {
	t.file, t.firstUnstored = t.file.Open(migrations), 0
	t.Forget()
}

// Exists reports whether the task is on disk or in memory.
func (t *Task) Exists() bool { return t.file.Exists() }

// Delete removes the task's file.
func (t *Task) Delete() error {
	err := t.file.Delete()
	if err == nil {
		_ = os.Remove(t.privateMark()) // most tasks have none
	}
	return err
}

// Create makes an empty task, unless another process has just done so.
func (t *Task) Create(durability Durability, format wire.Format) error {
	if err := format.Check(); err != nil {
		return err
	}
	t.Reset()
	return t.file.Create(durability == MayHold, func(tx *store.Tx) {
		tx.Encode(store.Meta, headKey, head{Instance: rand.Text(), Summary: Summary{TaskID: t.id, Format: format}})
		tx.Encode(store.Frames, 0, Preamble{})
	})
}

// Read returns the task as it is now.
func (t *Task) Read() (*Snapshot, error) {
	err := t.transact(func() error { return t.file.View(t.load) })
	return t.last, err
}

// Update stores what edit changes, and reports whether that was anything. If edit fails, nothing changes.
func (t *Task) Update(durability Durability, edit func(*Change) error) (changed bool, err error) {
	var change *Change
	isWhole := false
	// After a failure or a panic, the hashes may be ahead of the file.
	defer func() {
		if !isWhole {
			clear(t.sums)
		}
	}()
	apply := func(tx *store.Tx) {
		if t.load(tx); tx.Err() != nil {
			return
		}
		change = t.begin(tx)
		if tx.Fail(edit(change)); tx.Err() != nil {
			return
		}
		change.refuseWithdrawnTitle()
		change.inheritPrivacy()
		t.markIfPrivate(*change.Summary())
		if changed = change.IsChanged(); changed {
			change.finish()
		}
	}
	err = t.transact(func() error { return t.file.Update(durability == MayHold, apply) })
	isWhole = err == nil
	if !t.IsHeld() {
		t.firstUnstored = 0
	}
	if err != nil || !changed {
		return false, err
	}
	if t.IsHeld() && t.firstUnstored == 0 {
		t.firstUnstored = len(t.last.nodes) + 1
	}
	t.last = change.next.detached(t.file)
	return true, nil
}

// transact starts again from the file if another process has overtaken what was held in memory.
func (t *Task) transact(run func() error) error {
	err := run()
	if errors.Is(err, store.ErrOvertaken) {
		t.Reset()
		err = run()
	}
	return err
}

// load brings the cache up to the file's revision, and reads only what is new.
func (t *Task) load(tx *store.Tx) {
	storedHead := tx.Get(store.Meta, headKey)
	if t.last != nil && bytes.Equal(storedHead, t.last.storedHead) {
		return
	}
	stored := loadHead(tx)
	if last := t.last; last != nil && (stored.Instance != last.head.Instance || stored.Summary.Revision < last.head.Summary.Revision || stored.Withdrawals != last.head.Withdrawals) {
		t.Forget()
	}
	next := &Snapshot{}
	if t.last != nil {
		if stored.Summary.Revision == t.last.head.Summary.Revision {
			return
		}
		*next = *t.last
	}
	if t.sums == nil || stored.Respelled != next.head.Respelled {
		next.kept, t.sums = nil, map[int]uint64{}
	}
	next.head, next.storedHead, next.source = stored, storedHead, source{tx: tx}
	next.nodes = loadRest(tx, store.Nodes, next.nodes, stored.NodeCount)
	next.condensations = loadRest(tx, store.Records, next.condensations, stored.CondensationCount)
	next.additions = loadRest(tx, store.Recalls, next.additions, stored.AdditionCount)
	next.chapters = loadRest(tx, store.Chapters, next.chapters, stored.ChapterCount)
	next.moveTo(stored.Tip)
	if next.render(tx); tx.Err() == nil {
		t.last = next.detached(t.file)
	}
}

func loadHead(tx *store.Tx) (stored head) {
	tx.Decode(store.Meta, headKey, &stored)
	return stored
}

// loadRest reads the values of a table that follow those which are loaded. Number n is at index n-1.
func loadRest[T any](tx *store.Tx, table store.Table, loaded []T, count int) []T {
	for len(loaded) < count {
		var value T
		tx.Decode(table, len(loaded)+1, &value)
		loaded = append(loaded, value)
	}
	return loaded
}

// storeRest writes the values that follow the count of those which are stored.
func storeRest[T any](tx *store.Tx, table store.Table, values []T, stored int) {
	for at := stored; at < len(values); at++ {
		tx.Encode(table, at+1, &values[at])
	}
}

// begin copies what a change may overwrite. The lists of nodes, condensations, additions and chapters only grow, and are shared.
func (t *Task) begin(tx *store.Tx) *Change {
	next := *t.last
	next.source, next.kept = source{tx: tx}, maps.Clone(next.kept)
	h := &next.head
	h.Undone, h.Checkpoints, h.Departures, h.Pins = slices.Clone(h.Undone), slices.Clone(h.Checkpoints), slices.Clone(h.Departures), slices.Clone(h.Pins)
	return &Change{task: t, tx: tx, next: &next}
}

// IsHeld reports whether the disk has refused writes, which are in memory only.
func (t *Task) IsHeld() bool { return t.file.Refusal() != nil }

// Unstored says what is in memory only, why, and what to do. It is empty when all is on disk.
func (t *Task) Unstored() string {
	refusal := t.file.Refusal()
	if refusal == nil {
		return ""
	}
	what := "This task's newest messages and condensations are"
	if t.last != nil && t.firstUnstored != 0 && t.firstUnstored <= len(t.last.nodes) {
		what = fmt.Sprintf("This task's messages from %s on, and its condensations since, are", Handle(t.firstUnstored))
	}
	return fmt.Sprintf("%s not stored, because %s. Condenser carries on from memory, and stores them once it can: %s.", what, refusal.Cause, refusal.Remedy)
}

// Footprint estimates the bytes that the cache holds.
func (t *Task) Footprint() int {
	const perNode, copiesOfText = 250, 3
	if t.last == nil {
		return 0
	}
	bytes := len(t.last.nodes) * perNode
	for _, message := range t.last.kept {
		if message != nil {
			bytes += len(message.Raw) * copiesOfText
		}
	}
	return bytes
}

// detach copies a message's bytes, so that keeping it doesn't keep a whole request alive.
func detach(format wire.Format, message *chat.Message) *chat.Message {
	copied, _ := format.Restore(slices.Clone(message.Raw)) // the same bytes have been read before
	return copied
}
