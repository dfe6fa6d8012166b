package session

import (
	"errors"
	"fmt"
	"log/slog"

	"condenser/session/store"
)

// A full or read-only disk must not end an agent's work, so a write that serves a turn carries on in memory.
// Nothing is lost by that: such a client sends its whole history each time, and the first write that succeeds stores all.

// durably runs fn with writes that fail unless they reach the disk. It is for what the client will not send again.
// fn must not let go of the task's mutex.
func (t *task) durably(fn func() error) error {
	before := t.mustStore
	t.mustStore = true
	defer func() { t.mustStore = before }()
	return fn()
}

// update runs a write transaction.
func (t *task) update(fn func(*store.Tx) error) error {
	if t.mustStore {
		return t.transact((*store.Handle).Update, fn)
	}
	return t.transact((*store.Handle).UpdateOrHold, fn)
}

// transact starts again from the file if another process has overtaken what was held in memory.
func (t *task) transact(kind func(*store.Handle, func(*store.Tx) error) error, fn func(*store.Tx) error) error {
	err := kind(t.file, fn)
	if !errors.Is(err, store.ErrOvertaken) || t.isSnapshot {
		return err
	}
	t.file, t.announced = t.file.Open(migrations), progress{}
	t.forget()
	return kind(t.file, fn)
}

// unstored says what is in memory only, and why. It is empty when all is on disk.
func (t *task) unstored() string {
	var refusal *store.UnwritableError
	if !errors.As(t.file.Refusal(), &refusal) {
		return ""
	}
	what := "This task's newest messages and condensations are"
	if t.storedNodes < len(t.nodes) {
		what = fmt.Sprintf("This task's messages from %s on, and its condensations since, are", messageHandle(t.storedNodes+1))
	}
	return fmt.Sprintf("%s not stored, because %s. Condenser carries on from memory, and stores them once it can: %s.", what, refusal.Cause, refusal.Remedy)
}

// noteStorage tells the user once when a write first stays in memory. The write began with that many nodes.
func (t *task) noteStorage(nodes int) {
	refused := t.file.Refusal() != nil
	if refused && !t.toldUnstored {
		t.storedNodes = nodes
		slog.Debug("carrying on from memory", "task", t.id, "error", t.file.Refusal())
		t.m.listen(Failed{Notice: t.notice("%s", t.unstored())})
	}
	t.toldUnstored = refused
}

// HasCondensed reports whether this process has seen a condensation of the task. It reads no file.
func (m *Manager) HasCondensed(taskID string) bool {
	t := m.lock(taskID)
	defer t.mu.Unlock()
	return t.announced.records > 0 || len(t.records) > 0
}
