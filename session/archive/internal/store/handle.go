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

var errOldFormat = errors.New("the file has an older format")

// Migration brings a file from one format to the next.
type Migration func(*Tx) error

// Handle is a file as one process sees it: in the current format, and with the writes that the disk has refused.
// Reads may run at any time. The caller orders its writes.
type Handle struct {
	File
	migrations map[int]Migration
	held       atomic.Pointer[heldWrites]
}

// heldWrites never changes once a Handle has it.
type heldWrites struct {
	values map[slot][]byte
	// over is the file's commit that they follow, or 0 if there is no file.
	over      int
	refusal   error
	refusedAt time.Time
}

// Open returns a Handle, and touches no file. The migrations are keyed by the format that each starts from.
func (f File) Open(migrations map[int]Migration) *Handle {
	return &Handle{File: f, migrations: migrations}
}

// Refusal says why some writes are in memory only. It is nil when all are on disk.
func (h *Handle) Refusal() error {
	if held := h.held.Load(); held != nil {
		return held.refusal
	}
	return nil
}

// Exists reports whether the task is on disk or in memory.
func (h *Handle) Exists() bool {
	size, _ := h.Stat()
	held := h.held.Load()
	return size > 0 || (held != nil && held.over == 0)
}

// CreateOrHold is Create, but carries on in memory if the disk is full or read-only.
func (h *Handle) CreateOrHold(fill func(*Tx) error) error {
	err := h.Create(fill)
	if !errors.Is(err, ErrUnwritable) {
		return err
	}
	tx := &Tx{}
	if err := initialize(tx, fill); err != nil {
		return err
	}
	h.hold(tx, err, time.Now())
	return nil
}

// View runs fn on a snapshot of the task.
func (h *Handle) View(fn func(*Tx) error) error {
	return h.migrated(fn, h.view)
}

// Update runs fn and, unless it fails, has all writes on disk before returning.
func (h *Handle) Update(fn func(*Tx) error) error {
	return h.migrated(fn, h.update)
}

// UpdateOrHold is Update, but keeps in memory what a full or read-only disk refuses. A later write stores it.
func (h *Handle) UpdateOrHold(fn func(*Tx) error) error {
	return h.migrated(fn, h.updateOrHold)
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
func (h *Handle) migrated(fn func(*Tx) error, transact func(func(*Tx) error) error) error {
	current := func(tx *Tx) error {
		if tx.Version() < Version {
			return errOldFormat
		}
		return fn(tx)
	}
	if err := transact(current); !errors.Is(err, errOldFormat) {
		return err
	}
	if err := h.updateOrHold(func(tx *Tx) error { return tx.Migrate(h.migrations) }); err != nil {
		return err
	}
	return transact(current)
}

func (h *Handle) view(fn func(*Tx) error) error {
	held := h.held.Load()
	if held != nil && held.over == 0 {
		if size, _ := h.Stat(); size == 0 {
			return fn(&Tx{held: held.values})
		}
	}
	return h.over(h.File.View, fn)
}

func (h *Handle) update(fn func(*Tx) error) (err error) {
	held := h.held.Load()
	if size, _ := h.Stat(); size == 0 && held != nil && held.over == 0 {
		tx := &Tx{held: held.values}
		if err := fn(tx); err != nil {
			return err
		}
		err = h.Create(func(fresh *Tx) error {
			fresh.written = tx.unsaved()
			return nil
		})
	} else {
		err = h.over(h.File.Update, fn)
	}
	if err == nil {
		h.held.Store(nil)
	}
	return err
}

// over runs a transaction on the file with the held writes laid over it.
func (h *Handle) over(transact func(func(*Tx) error) error, fn func(*Tx) error) error {
	err := transact(func(tx *Tx) error {
		if held := h.held.Load(); held != nil {
			if held.over != tx.commit {
				return ErrOvertaken
			}
			tx.held = held.values
		}
		return fn(tx)
	})
	if errors.Is(err, ErrNotFound) && h.held.Load() != nil {
		return ErrOvertaken
	}
	return err
}

func (h *Handle) updateOrHold(fn func(*Tx) error) error {
	var finished *Tx
	run := func(tx *Tx) error {
		err := fn(tx)
		if err == nil {
			finished = tx
		}
		return err
	}
	refusal, refusedAt := error(nil), time.Now()
	if held := h.held.Load(); held != nil && time.Since(held.refusedAt) < retryDisk {
		refusal, refusedAt = held.refusal, held.refusedAt
	} else {
		refusal = h.update(run)
	}
	if !errors.Is(refusal, ErrUnwritable) {
		return refusal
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

func (h *Handle) hold(tx *Tx, refusal error, at time.Time) {
	h.held.Store(&heldWrites{values: tx.unsaved(), over: tx.commit, refusal: refusal, refusedAt: at})
}

// unsaved is all that the file lacks once this transaction is done.
func (t *Tx) unsaved() map[slot][]byte {
	values := make(map[slot][]byte, len(t.held)+len(t.written))
	maps.Copy(values, t.held)
	maps.Copy(values, t.written)
	return values
}
