package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"condenser/session/archive"
	"condenser/session/report"
)

// This file has the changes that a user makes by hand. Each is on disk when it returns.

func (m *Manager) change(taskID string, edit func(*task, *archive.Change) error) (report.Status, error) {
	return with(m, taskID, func(t *task) (report.Status, error) {
		return t.commit(archive.MustStore, func(c *archive.Change) error { return edit(t, c) })
	})
}

// SetPaused pauses or resumes automatic condensing for a task. Resuming also ends an undo's hold.
func (m *Manager) SetPaused(taskID string, paused bool) (report.Status, error) {
	return m.change(taskID, func(t *task, c *archive.Change) error {
		c.Summary().Paused, c.Meter().Held = paused, c.Meter().Held && paused
		if paused && !t.summaries.IsManual() {
			t.summaries.Drop()
		}
		return nil
	})
}

// Checkpoint names the present: the history, and the condensation in force. An old checkpoint of that name moves here.
func (m *Manager) Checkpoint(taskID, name string) (report.Status, error) {
	if strings.TrimSpace(name) == "" {
		return report.Status{}, errors.New("checkpoint is missing: give it a name")
	}
	return m.change(taskID, func(_ *task, c *archive.Change) error {
		c.Checkpoint(name)
		return nil
	})
}

// RewindParams names where a history is to end: in a message of any branch, or else at a checkpoint, or else at a length.
type RewindParams struct {
	TaskID     string `json:"taskId"`
	Handle     string `json:"handle"`
	Checkpoint string `json:"checkpoint"`
	Length     *int   `json:"length"`
}

// Rewind goes back. What came after stays stored, on its own branch, and a rewind to its end undoes this one.
func (m *Manager) Rewind(params RewindParams) (report.Status, error) {
	return m.change(params.TaskID, func(_ *task, c *archive.Change) error {
		switch {
		case c.Now().IsHosted():
			return errors.New(report.RewindAdvice(c.Now().Summary().Agent))
		case params.Handle != "":
			return c.RewindToHandle(params.Handle)
		case params.Checkpoint != "":
			return c.RewindToCheckpoint(params.Checkpoint)
		case params.Length != nil:
			return c.RewindToLength(*params.Length)
		}
		return c.RewindToLength(-1) // whose error says what to give
	})
}

// Undo lifts the condensation in force and keeps all later work. It is refused if the request would then not fit.
func (m *Manager) Undo(taskID string) (report.Status, error) {
	return m.change(taskID, func(t *task, c *archive.Change) error {
		if s := c.Now(); s.IsHosted() && s.Active() != nil && !s.IsPending() {
			return errors.New(report.UndoAdvice(s.Summary().Agent))
		}
		if err := c.Undo(); err != nil {
			return err
		}
		c.Meter().Held, c.Meter().Warned = true, true
		b := t.budget(c.Now())
		return b.CheckUndo(b.Tokens())
	})
}

// Pin makes a message, or a note, survive every condensation word for word.
// If the context has already left it out, it is back in the next one.
func (m *Manager) Pin(taskID, handle, note string) (report.Status, error) {
	note = strings.TrimSpace(note)
	if (handle == "") == (note == "") {
		return report.Status{}, errors.New("give either a message's handle, such as m12, or a note")
	}
	return m.change(taskID, func(t *task, c *archive.Change) error {
		if note != "" {
			c.PinNote(note)
		} else if err := c.PinMessage(handle); err != nil || !c.IsChanged() {
			return err
		}
		size := 0
		for _, pin := range c.Now().Pins() {
			size += pin.Tokens
		}
		return t.budget(c.Now()).CheckPins(size)
	})
}

// Unpin removes a pin.
func (m *Manager) Unpin(taskID, handle string) (report.Status, error) {
	return m.change(taskID, func(_ *task, c *archive.Change) error { return c.Unpin(handle) })
}

// Delete removes a task's file.
func (m *Manager) Delete(taskID string) error {
	_, err := with(m, taskID, func(t *task) (_ any, err error) {
		if err = t.file.Delete(); err == nil {
			t.forgetDeleted()
		}
		return nil, err
	})
	if err != nil {
		return err
	}
	return m.unindex(taskID)
}

// Prune deletes the tasks that have not changed for the given time, or with dryRun only lists them.
// Unless among is nil, it spares every task that is not named there.
func (m *Manager) Prune(olderThan time.Duration, dryRun bool, among []string) ([]archive.Listed, error) {
	if olderThan <= 0 {
		return nil, fmt.Errorf("the age to prune from is %s: give one above zero", olderThan)
	}
	listing, err := m.List()
	old := slices.DeleteFunc(listing.Tasks, func(listed archive.Listed) bool {
		isNamed := among == nil || slices.Contains(among, listed.TaskID)
		return !isNamed || time.Since(listed.UpdatedAt) < olderThan
	})
	for _, listed := range old {
		if !dryRun {
			err = errors.Join(err, m.Delete(listed.TaskID))
		}
	}
	return old, err
}
