package session

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"condenser/condense"
	"condenser/session/store"
)

// importExport restores an export, under its own id unless another is given. No task is lost to it:
// without an id it makes way, and with one the task that was there is kept under another.
func (m *Manager) importExport(ctx context.Context, taskID string, document []byte) (imported Imported, err error) {
	whole, err := readExport(document)
	if err != nil {
		return imported, fmt.Errorf(`the export can't be restored (%w): export the task again, or delete the file's "stored" to import only its current messages`, err)
	}
	wanted := cmp.Or(taskID, whole.TaskID)
	for n := 1; ; n++ {
		id := nthID(wanted, n)
		there, err := viewing(ctx, m, id, func(t *task) (*exported, error) { return t.export(ctx) })
		switch {
		case errors.Is(err, ErrNotFound):
			if id != wanted {
				imported.warn("Task %q differs from the export and was left as it is, so the export became task %q.", wanted, id)
			}
			imported.Status, err = m.restore(id, whole)
			return imported, err
		case err != nil:
			return imported, err
		case there.isCopyOf(whole):
			imported.Status, err = m.Status(id)
			return imported, err
		case taskID != "":
			return m.replace(there, whole)
		}
	}
}

func (m *Manager) replace(old, whole *exported) (imported Imported, err error) {
	if len(old.Stored.Nodes) > 0 {
		aside := old.TaskID + "-replaced"
		n := 1
		for m.exists(nthID(aside, n)) {
			n++
		}
		if _, err := m.restore(nthID(aside, n), old); err != nil {
			return imported, err
		}
		imported.warn("What task %q held before is now task %q.", old.TaskID, nthID(aside, n))
	}
	if err := m.Delete(old.TaskID); err != nil {
		return imported, err
	}
	imported.Status, err = m.restore(old.TaskID, whole)
	return imported, err
}

func (m *Manager) exists(taskID string) bool {
	size, _ := m.dir.File(taskID).Stat()
	return size > 0
}

// isCopyOf goes by the revision, which a restored task keeps until it changes.
func (e *exported) isCopyOf(other *exported) bool {
	ours, theirs := e.Stored, other.Stored
	sameNode := func(a, b node) bool { return a.Parent == b.Parent && bytes.Equal(a.Identity, b.Identity) }
	return ours.Head.Summary.Revision == theirs.Head.Summary.Revision && slices.Equal(ours.Head.Pins, theirs.Head.Pins) &&
		slices.EqualFunc(ours.Nodes, theirs.Nodes, sameNode)
}

// originals gathers the messages of all branches by their nodes' numbers.
func (e *exported) originals() (map[int]json.RawMessage, error) {
	raws := map[int]json.RawMessage{}
	for _, some := range append([]exportedMessages{e.exportedMessages, e.Earlier}, e.Branches...) {
		if len(some.Handles) != len(some.Messages) {
			return nil, fmt.Errorf("it has %d handles for %d messages", len(some.Handles), len(some.Messages))
		}
		for at, handle := range some.Handles {
			raws[handleNumber(handle, "m")] = some.Messages[at]
		}
	}
	return raws, nil
}

// readExport believes nothing that can be worked out again, as the file may have been edited, such as to take out a secret.
func readExport(document []byte) (*exported, error) {
	whole := &exported{}
	if err := json.Unmarshal(document, whole); err != nil {
		return nil, err
	}
	if whole.Stored == nil || whole.Stored.Version != store.Version {
		return nil, errors.New("it is in the format of another release")
	}
	if err := whole.Format.Check(); err != nil {
		return nil, err
	}
	raws, err := whole.originals()
	if err != nil {
		return nil, err
	}
	for at := range whole.Stored.Nodes {
		message, err := whole.Format.Parse(raws[at+1])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", messageHandle(at+1), err)
		}
		n := &whole.Stored.Nodes[at]
		n.identify(message)
		n.Role, n.Size = message.Role, message.Size()
	}
	for number, spelling := range whole.Stored.Spellings {
		if _, err := whole.Format.Parse([]byte(spelling)); err != nil && spelling != "" {
			return nil, fmt.Errorf("%s as it was last sent: %w", messageHandle(number), err)
		}
	}
	return whole, whole.Stored.check()
}

// check refuses numbers that point at nothing, or in a circle.
func (s *exportedState) check() error {
	upTo := func(most int, numbers ...int) bool { return slices.Min(numbers) >= 0 && slices.Max(numbers) <= most }
	nodes, records, h := len(s.Nodes), len(s.Records), &s.Head
	sound := h.Nodes == nodes && h.Records == records && len(s.Layers) == records && h.Recalls == len(s.Recalls)
	for at, n := range s.Nodes {
		sound = sound && upTo(at, n.Parent, n.Continues, n.Revises)
	}
	for _, c := range append([]checkpoint{{Rewritten: h.Rewritten}}, h.Checkpoints...) {
		for number, now := range c.Rewritten {
			sound = sound && upTo(nodes-1, number-1, now.Node-1)
		}
	}
	if !sound {
		return errors.New("its messages or condensations are not all there")
	}
	t := &task{cache: cache{nodes: s.Nodes, records: s.Records}}
	depths := t.depths()
	for at, r := range s.Records {
		sound = sound && upTo(at, r.Previous) && upTo(nodes, r.Covers, r.Tip) &&
			upTo(depths[r.Covers], r.Cut, s.Layers[at].Cut, s.Layers[at].LastNarrative.Length)
	}
	appliesAt := func(tip, record int) bool {
		if !sound || !upTo(nodes, tip) || !upTo(records, record) {
			return false
		}
		t.moveTo(tip)
		return record == 0 || t.holds(t.record(record).Covers)
	}
	sound = appliesAt(h.Tip, h.Active)
	for _, c := range h.Checkpoints {
		sound = appliesAt(c.Tip, c.Record)
	}
	for _, left := range h.Departures {
		sound = appliesAt(left.Tip, left.Record)
	}
	for _, pinned := range h.Pins {
		sound = sound && upTo(nodes, pinned.Node) && (pinned.Node == 0) == (pinned.Note != "")
	}
	if !sound {
		return errors.New("a condensation, checkpoint or pin names what it doesn't hold")
	}
	return nil
}

// restore writes a task that doesn't exist.
func (m *Manager) restore(taskID string, whole *exported) (Status, error) {
	raws, err := whole.originals()
	if err != nil {
		return Status{}, err
	}
	h := whole.Stored.Head
	h.Instance, h.Lease, h.Draft = rand.Text(), nil, nil
	h.Summary.TaskID, h.Summary.Format, h.Summary.Title = taskID, whole.Format, excerpt(condense.Redact(whole.Title), titleLength)
	// Pruning goes by this time, and must not take what was only just imported.
	h.Summary.UpdatedAt = time.Now().UTC()
	return with(m, taskID, func(t *task) (Status, error) {
		t.file = t.file.Open(migrations)
		err := t.file.Create(func(tx *store.Tx) error {
			failures := []error{tx.Encode(store.Meta, headKey, h), tx.Encode(store.Frames, 0, whole.frame)}
			for at, n := range whole.Stored.Nodes {
				failures = append(failures, tx.Encode(store.Nodes, at+1, n), tx.Put(store.Originals, at+1, raws[at+1]))
			}
			for at, r := range whole.Stored.Records {
				failures = append(failures, tx.Encode(store.Records, at+1, r), tx.Encode(store.Layers, at+1, whole.Stored.Layers[at]))
			}
			for number, spelling := range whole.Stored.Spellings {
				failures = append(failures, tx.Put(store.Spellings, number, difference(raws[number], []byte(spelling))))
			}
			for at, r := range whole.Stored.Recalls {
				failures = append(failures, tx.Encode(store.Recalls, at+1, r))
			}
			return cmp.Or(failures...)
		})
		if err := cmp.Or(err, t.refresh()); err != nil {
			return Status{}, err
		}
		if t.head.Instance != h.Instance {
			return Status{}, fmt.Errorf("task %q was made by another program meanwhile: import again", taskID)
		}
		m.listen(Changed{t.status()})
		return t.status(), nil
	})
}
