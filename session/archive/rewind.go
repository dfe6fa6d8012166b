package archive

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// mostDepartures bounds the head. A branch that was left longer ago gets its newest condensation back, unless that was undone.
const mostDepartures = 50

// Checkpoints lists the task's checkpoints, the oldest first.
func (s *Snapshot) Checkpoints() []Checkpoint { return s.head.Checkpoints }

// Checkpoint names the present: the history, and the condensation in force. An old checkpoint of that name moves here.
func (c *Change) Checkpoint(name string) {
	h := &c.next.head
	h.Checkpoints = slices.DeleteFunc(h.Checkpoints, func(old Checkpoint) bool { return old.Name == name })
	h.Checkpoints = append(h.Checkpoints, Checkpoint{name, c.next.Length(), time.Now().UTC(), h.Tip, h.Active, h.Rewritten})
}

// RewindToCheckpoint returns to a checkpoint. What came after stays stored, on its own branch, as with every rewind.
func (c *Change) RewindToCheckpoint(name string) error {
	at := slices.IndexFunc(c.next.head.Checkpoints, func(known Checkpoint) bool { return known.Name == name })
	if at < 0 {
		return fmt.Errorf("task %q has no checkpoint %q: its status lists those that it has", c.next.ID(), name)
	}
	to := c.next.head.Checkpoints[at]
	c.setVersions(to.Rewritten)
	c.rewind(to.Tip)
	c.putInForce(to.Condensation)
	return nil
}

// RewindToLength keeps the history's first messages, and the condensation that was in force then.
func (c *Change) RewindToLength(length int) error {
	s := c.next
	if length < 0 || length > s.Length() {
		return fmt.Errorf("give a checkpoint's name, or a length from 0 to %d", s.Length())
	}
	number := s.head.Active
	for number != 0 && s.Condensation(number).Length > length {
		number = s.Condensation(number).Previous
	}
	c.rewind(s.TipAt(length))
	c.putInForce(number)
	return nil
}

// RewindToHandle makes the history end in a message of any branch. At the end of an abandoned one, that undoes a rewind.
func (c *Change) RewindToHandle(handle string) error {
	s := c.next
	tip := HandleNumber(handle, "m")
	if tip == 0 || tip > len(s.nodes) {
		return s.UnknownHandle(handle, true)
	}
	if s.IsInherited(tip) {
		return fmt.Errorf("%s was handed over from task %q, so this history never ended there: rewind to a later message", handle, s.Node(tip).Origin.TaskID)
	}
	if revised := s.Node(tip).Revises; revised != 0 {
		c.setVersion(revised, tip)
		tip = revised
	}
	c.rewind(tip)
	c.putInForce(s.inForceOnReturn())
	s.head.Served = nil
	return nil
}

func (c *Change) rewind(tip int) {
	h, from := &c.next.head, c.next.head.Tip
	h.noteDeparture()
	c.moveTo(tip)
	h.RewoundFrom, h.RewoundTo = from, tip
	if c.next.Holds(from) {
		h.RewoundFrom = 0
	}
	h.Held, h.Retries = false, 0
}

// noteDeparture remembers the condensation in force, which a rewind is about to lift.
func (t *tree) noteDeparture() {
	all := slices.DeleteFunc(slices.Clone(t.Departures), func(left departure) bool { return left.Tip == t.Tip })
	all = append(all, departure{t.Tip, t.Active})
	t.Departures = all[max(0, len(all)-mostDepartures):]
}

// inForceOnReturn is the condensation that was in force when the history last ended here, as far as that is known.
func (s *Snapshot) inForceOnReturn() int {
	for _, left := range s.head.Departures {
		if left.Tip == s.head.Tip {
			return left.Condensation
		}
	}
	return s.newestThat(func(made *Condensation) bool { return s.Holds(made.Tip) })
}

// EndingIn is the task as a rewind to a node would leave it, for reading its messages and condensations. It has no context.
func (s *Snapshot) EndingIn(tip int) *Snapshot {
	other := *s
	other.branch, other.context = slices.Clip(s.branch), nil
	other.head.noteDeparture()
	other.moveTo(tip)
	other.head.Active = other.inForceOnReturn()
	return &other
}

// LastRewind returns where the history ended before it, while it can be undone or once the agent has cancelled it
// by sending the later messages again. Else from is 0.
func (s *Snapshot) LastRewind() (from int, cancelled bool) {
	from = s.head.RewoundFrom
	if cancelled = s.Holds(from); !cancelled && s.head.Tip != s.head.RewoundTo {
		return 0, false
	}
	return from, cancelled
}

// Undo lifts the condensation in force, and keeps all later work.
func (c *Change) Undo() error {
	active := c.next.Active()
	if active == nil {
		return errors.New("there is nothing to undo: no condensation is in force")
	}
	if active.Method == MethodHandover {
		return errors.New("there is nothing to undo: the record in force is that of the task which was handed over, so start a new session to go without it")
	}
	c.putInForce(active.Previous)
	return nil
}

// UndoOverflows lifts the condensations that were made because the present history was refused.
func (c *Change) UndoOverflows() {
	s := c.next
	number := s.head.Active
	for number != 0 && s.Condensation(number).Trigger == TriggerOverflow && s.Condensation(number).Tip == s.head.Tip {
		number = s.Condensation(number).Previous
	}
	c.putInForce(number)
}

// putInForce puts a condensation, or none, in force, and keeps the later ones on this branch from coming back.
func (c *Change) putInForce(number int) {
	s, h := c.next, &c.next.head
	if number != h.Active {
		h.Draft = nil
	}
	h.Active, c.isStale = number, true
	for kept := number; kept != 0; kept = s.Condensation(kept).Previous {
		h.Undone = slices.DeleteFunc(h.Undone, func(undone int) bool { return undone == kept })
	}
	for later := number + 1; later <= len(s.condensations); later++ {
		if s.Holds(s.Condensation(later).Covers) && !s.IsUndone(later) {
			h.Undone = append(h.Undone, later)
		}
	}
}
