package store

import (
	"errors"
	"maps"
	"sync/atomic"
	"time"
)

// retryDisk is how soon a disk that has refused a write is tried again.
const retryDisk = time.Second

// ErrOvertaken is returned by a Handle whose file has changed under the writes that it holds in memory.
// They are void, and so is the Handle.
var ErrOvertaken = errors.New("another process changed the task while it could not be stored: try again")

// Migrations holds the step from each earlier format to the next, under the version that it starts from.
type Migrations map[int]func(*Tx)

// Handle is a file as one process sees it: in the current format, and with the writes that the disk has refused.
// Reads may run at any time. The caller orders its writes.
type Handle struct {
	File
	migrations Migrations
	held       atomic.Pointer[heldWrites]
}

// heldWrites never changes once a Handle has it.
type heldWrites struct {
	values map[slot][]byte
	// over is the file's commit that they follow, or 0 if there is no file.
	over      int
	refusal   *UnwritableError
	refusedAt time.Time
}

// Open returns a Handle, and touches no file.
func (f File) Open(migrations Migrations) *Handle { return &Handle{File: f, migrations: migrations} }

// Refusal says why some writes are in memory only. It is nil when all are on disk.
func (h *Handle) Refusal() *UnwritableError {
	if held := h.held.Load(); held != nil {
		return held.refusal
	}
	return nil
}

// Exists reports whether the task is on disk or in memory.
func (h *Handle) Exists() bool { return h.File.Exists() || h.inMemory() != nil }

// inMemory returns a transaction on a task whose file could never be made. It is nil for any other.
func (h *Handle) inMemory() *Tx {
	if held := h.held.Load(); held != nil && held.over == 0 && !h.File.Exists() {
		return &Tx{held: held.values}
	}
	return nil
}

// Create makes the file. With mayHold it carries on in memory if the disk is full or read-only.
func (h *Handle) Create(mayHold bool, fill func(*Tx)) error {
	err := h.File.Create(fill)
	if refusal, isRefused := errors.AsType[*UnwritableError](err); isRefused && mayHold {
		tx := &Tx{}
		if err = tx.initialize(fill); err == nil {
			h.hold(tx, refusal, time.Now())
		}
	}
	return err
}

// View runs fn on a snapshot of the task.
func (h *Handle) View(fn func(*Tx)) error { return h.migrated(h.view, fn) }

// Update runs fn and, unless it fails, has all writes on disk before returning.
// With mayHold it keeps in memory what a full or read-only disk refuses, and a later write stores that.
func (h *Handle) Update(mayHold bool, fn func(*Tx)) error {
	if mayHold {
		return h.migrated(h.updateOrHold, fn)
	}
	return h.migrated(h.update, fn)
}

// Delete removes the file, and what is held in memory.
func (h *Handle) Delete() error {
	held := h.held.Swap(nil)
	err := h.File.Delete()
	if held != nil && errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// migrated runs fn on the current format. All migrations share one transaction, so a kill leaves the file as it was.
func (h *Handle) migrated(transact func(func(*Tx)) error, fn func(*Tx)) error {
	isOld := false
	err := transact(func(tx *Tx) {
		if isOld = tx.Version() < Version; !isOld {
			fn(tx)
		}
	})
	if err != nil || !isOld {
		return err
	}
	if err := h.updateOrHold(func(tx *Tx) { tx.Migrate(h.migrations) }); err != nil {
		return err
	}
	return h.migrated(transact, fn)
}

func (h *Handle) view(fn func(*Tx)) error {
	if tx := h.inMemory(); tx != nil {
		return tx.run(fn)
	}
	return h.over(h.File.View, fn)
}

func (h *Handle) update(fn func(*Tx)) (err error) {
	if tx := h.inMemory(); tx == nil {
		err = h.over(h.File.Update, fn)
	} else if err = tx.run(fn); err == nil {
		err = h.File.Create(func(fresh *Tx) { fresh.written = tx.unsaved() })
	}
	if err == nil {
		h.held.Store(nil)
	}
	return err
}

// over runs a transaction on the file with the held writes laid over it.
func (h *Handle) over(transact func(func(*Tx)) error, fn func(*Tx)) error {
	err := transact(func(tx *Tx) {
		if held := h.held.Load(); held != nil {
			if held.over != tx.commit {
				tx.Fail(ErrOvertaken)
				return
			}
			tx.held = held.values
		}
		fn(tx)
	})
	if errors.Is(err, ErrNotFound) && h.held.Load() != nil {
		return ErrOvertaken
	}
	return err
}

func (h *Handle) updateOrHold(fn func(*Tx)) error {
	var finished *Tx
	run := func(tx *Tx) {
		if tx.run(fn) == nil {
			finished = tx
		}
	}
	var refusal *UnwritableError
	refusedAt := time.Now()
	if held := h.held.Load(); held != nil && time.Since(held.refusedAt) < retryDisk {
		refusal, refusedAt = held.refusal, held.refusedAt
	} else if err := h.update(run); !errors.As(err, &refusal) {
		return err
	}
	if finished == nil {
		if err := h.view(run); err != nil {
			return err
		}
	}
	if len(finished.written) > 0 || h.held.Load() != nil {
		h.hold(finished, refusal, refusedAt)
	}
	return nil
}

func (h *Handle) hold(tx *Tx, refusal *UnwritableError, at time.Time) {
	h.held.Store(&heldWrites{values: tx.unsaved(), over: tx.commit, refusal: refusal, refusedAt: at})
}

// unsaved is all that the file lacks once this transaction is done.
func (t *Tx) unsaved() map[slot][]byte {
	values := make(map[slot][]byte, len(t.held)+len(t.written))
	maps.Copy(values, t.held)
	maps.Copy(values, t.written)
	return values
}
