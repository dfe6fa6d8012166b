package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"condenser/session/store"
)

func (t *task) record(number int) *record {
	if number == 0 {
		return nil
	}
	return &t.records[number-1]
}

func (t *task) active() *record { return t.record(t.head.Active) }

// reconsiderRecords puts the newest condensation in force that applies on the branch.
func (t *task) reconsiderRecords() {
	number := len(t.records)
	for number > 0 && (slices.Contains(t.head.Undone, number) || !t.holds(t.record(number).Covers)) {
		number--
	}
	t.head.Active = number
}

// liftTo puts a record, or none, in force, and keeps the later ones on this branch from coming back.
func (t *task) liftTo(number int) {
	if number != t.head.Active {
		t.head.Draft = nil
	}
	t.head.Active = number
	for kept := number; kept != 0; kept = t.record(kept).Previous {
		t.head.Undone = slices.DeleteFunc(t.head.Undone, func(undone int) bool { return undone == kept })
	}
	for later := number + 1; later <= len(t.records); later++ {
		if t.holds(t.record(later).Covers) && !slices.Contains(t.head.Undone, later) {
			t.head.Undone = append(t.head.Undone, later)
		}
	}
}

// Checkpoint names the present: the history, and the condensation in force. An old checkpoint of that name moves here.
func (m *Manager) Checkpoint(taskID, name string) (Status, error) {
	if strings.TrimSpace(name) == "" {
		return Status{}, errors.New("checkpoint is missing: give it a name")
	}
	return m.change(taskID, func(t *task, _ *store.Tx) error {
		t.head.Checkpoints = slices.DeleteFunc(t.head.Checkpoints, func(c checkpoint) bool { return c.Name == name })
		t.head.Checkpoints = append(t.head.Checkpoints, checkpoint{
			Name: name, Length: len(t.branch), CreatedAt: time.Now().UTC(), Tip: t.head.Tip, Record: t.head.Active, Rewritten: t.head.Rewritten,
		})
		return nil
	})
}

// Rewind returns to a checkpoint or, with no name, to a length. What came after stays in the store, on its own branch.
func (m *Manager) Rewind(taskID, name string, length *int) (Status, error) {
	return m.change(taskID, func(t *task, _ *store.Tx) error {
		var to checkpoint
		switch at := slices.IndexFunc(t.head.Checkpoints, func(c checkpoint) bool { return c.Name == name }); {
		case at >= 0:
			to = t.head.Checkpoints[at]
			t.setVersions(to.Rewritten)
		case name != "":
			return fmt.Errorf("task %q has no checkpoint %q: its status lists those that it has", t.id, name)
		case length == nil || *length < 0 || *length > len(t.branch):
			return fmt.Errorf("give a checkpoint's name, or a length from 0 to %d", len(t.branch))
		default:
			to = checkpoint{Tip: t.tipAt(*length), Record: t.head.Active}
			for to.Record != 0 && t.record(to.Record).Length > *length {
				to.Record = t.record(to.Record).Previous
			}
		}
		t.noteDeparture()
		from := t.head.Tip
		t.moveTo(to.Tip)
		t.noteRewind(from)
		t.liftTo(to.Record)
		t.head.Held, t.head.Retries = false, 0
		return nil
	})
}

// Undo lifts the condensation in force and keeps all later work. It is refused if the request would then not fit.
func (m *Manager) Undo(taskID string) (Status, error) {
	return m.change(taskID, func(t *task, tx *store.Tx) error {
		if t.active() == nil {
			return errors.New("there is nothing to undo: no condensation is in force")
		}
		t.liftTo(t.active().Previous)
		if err := t.render(tx); err != nil {
			return err
		}
		switch tokens, p := t.tokens(), t.policy(); {
		case tokens > p.limit:
			return fmt.Errorf("the undo was refused: the context would have %d tokens, and %d fit. Rewind to an earlier point, or use a model with a larger window", tokens, p.limit)
		case tokens >= p.agent.brink:
			return fmt.Errorf("the undo was refused: the context would have %d tokens, and from %d on the agent is about to compact by itself. "+
				"Pin what you miss, or raise the agent's own limit", tokens, p.agent.brink)
		}
		t.head.Held, t.head.Warned = true, true
		return nil
	})
}
