package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/slow"
	"condenser/session/archive"
	"condenser/session/report"
	"condenser/session/withdraw"
)

// This file has the changes that a user makes by hand. Each is on disk when it returns.

func (m *Manager) change(taskID string, edit func(*Task, *archive.Change) error) (report.Status, error) {
	return With(m, taskID, func(t *Task) (report.Status, error) {
		return t.statusAfter(t.Store(archive.MustStore, func(c *archive.Change) error { return edit(t, c) }))
	})
}

// SetPaused pauses or resumes automatic condensing for a task. Resuming also ends an undo's hold.
func (m *Manager) SetPaused(taskID string, paused bool) (report.Status, error) {
	return m.change(taskID, func(t *Task, c *archive.Change) error {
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
	return m.change(taskID, func(_ *Task, c *archive.Change) error {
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
	return m.change(params.TaskID, func(_ *Task, c *archive.Change) error {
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
	return m.change(taskID, func(t *Task, c *archive.Change) error {
		if s := c.Now(); s.IsHosted() && s.Active() != nil && !s.IsPending() {
			return errors.New(report.UndoAdvice(s.Summary().Agent))
		}
		if err := c.Undo(); err != nil {
			return err
		}
		c.Meter().Held, c.Meter().Warned = true, true
		b := t.Budget(c.Now())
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
	return m.change(taskID, func(t *Task, c *archive.Change) error {
		if note != "" {
			c.PinNote(note)
		} else if err := c.PinMessage(handle); err != nil || !c.IsChanged() {
			return err
		}
		size := 0
		for _, pin := range c.Now().Pins() {
			size += pin.Tokens
		}
		return t.Budget(c.Now()).CheckPins(size)
	})
}

// Unpin removes a pin.
func (m *Manager) Unpin(taskID, handle string) (report.Status, error) {
	return m.change(taskID, func(_ *Task, c *archive.Change) error { return c.Unpin(handle) })
}

// SetPrivate keeps a task and all that derive from it out of their project's memory, or lets it in again with its sub-agents.
// Its forks and heirs then stay private, as they may have gone on to something else.
// It returns the other tasks that it changed.
func (m *Manager) SetPrivate(taskID string, isPrivate bool) (others []string, err error) {
	set := func(_ *Task, c *archive.Change) error {
		c.Summary().Private = isPrivate
		return nil
	}
	if _, err := m.change(taskID, set); err != nil {
		return nil, err
	}
	derived, err := m.Folder.Derived(taskID)
	family := []string{taskID}
	for _, other := range derived {
		if !isPrivate && !slices.Contains(family, other.Parent) {
			continue
		}
		family = append(family, other.TaskID)
		if other.Private != isPrivate {
			_, failure := m.change(other.TaskID, set)
			others, err = append(others, other.TaskID), errors.Join(err, failure)
		}
	}
	return others, err
}

// Withdraw stores a change to what is dropped, erased or corrected. The context follows at once, or as soon as its agent lets it.
func (m *Manager) Withdraw(ctx context.Context, taskID string, decide func(*archive.Snapshot) (withdraw.Edit, error)) (after report.Task, isDue bool, err error) {
	after, err = reading(m, taskID, func(t *Task, s *archive.Snapshot) (report.Task, error) {
		slow.Begin(ctx)
		edit, err := decide(s)
		if err == nil {
			s, err = t.Store(archive.MustStore, edit)
		}
		if err != nil {
			return report.Task{}, err
		}
		t.summaries.Drop()
		isHeldByAgent := func(number int) bool { return s.IsAltered(number) && (s.Kept(number) != nil || s.Active() == nil) }
		isDue = s.NeedsRemaking() || (s.IsHosted() && slices.ContainsFunc(s.Past(), isHeldByAgent))
		if isDue && !s.Setup().Hosting.AddsOnly {
			if _, err := t.remake(ctx, s); err != nil {
				t.Report(fmt.Sprintf("The condensed message could not be written again: %v.", err))
			}
		}
		return t.View(t.File.Cached()), nil
	})
	return after, isDue, err
}

// Delete removes a task's file.
func (m *Manager) Delete(taskID string) error {
	_, err := With(m, taskID, func(t *Task) (_ any, err error) {
		if err = t.File.Delete(); err == nil {
			t.forgetDeleted()
		}
		return nil, err
	})
	if err != nil {
		return err
	}
	return m.Indexer.Unindex(taskID)
}
