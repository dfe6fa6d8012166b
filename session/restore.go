package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/session/archive"
	"condenser/session/report"
)

// importExport restores an export, and tells of the edits in it that have no effect.
func (m *Manager) importExport(ctx context.Context, taskID string, document []byte) (Imported, error) {
	whole, err := report.ReadExport(document)
	if err != nil {
		return Imported{}, fmt.Errorf(`the export can't be restored (%w): export the task again, or delete the file's "stored" to import only its current messages`, err)
	}
	imported, err := m.placeExport(ctx, taskID, whole)
	if err != nil {
		return imported, err
	}
	return viewing(ctx, m, imported.TaskID, func(t report.Task) (Imported, error) {
		again, err := t.Export(ctx, "json")
		// What was erased since the export makes a difference too, and has had its own warning.
		if fields := report.FieldsThatDiffer(document, []byte(again)); fields != nil && t.Withdrawals() == whole.Head.Withdrawals {
			imported.warn(`What the file has under %s was not applied, as it differs from "stored". An export restores the task from that, `+
				"with edits to the words of its messages: make other changes in the task itself.", strings.Join(fields, " and "))
		}
		if stale := slices.DeleteFunc(slices.Clone(whole.Edited), func(number int) bool { return !t.Lacks(number) }); len(stale) > 0 {
			imported.warn("The edits to %s are in the history, but the condensation in force was made from the old words.", strings.Join(archive.Handles(stale), ", "))
		}
		return imported, err
	})
}

// placeExport restores an export under its own id, unless another is given. No task is lost to it:
// without an id it makes way, and with one the task that was there is kept under another.
func (m *Manager) placeExport(ctx context.Context, taskID string, whole *archive.Contents) (imported Imported, err error) {
	wanted := cmp.Or(taskID, whole.Head.Summary.TaskID)
	for n := 1; ; n++ {
		id := nthID(wanted, n)
		there, err := viewing(ctx, m, id, func(t report.Task) (*archive.Contents, error) { return t.Contents(ctx) })
		switch {
		case errors.Is(err, archive.ErrNotFound):
			if id != wanted {
				imported.warn("Task %q differs from the export and was left as it is, so the export became task %q.", wanted, id)
			}
			return m.restoreWithoutErased(ctx, id, whole, imported)
		case err != nil:
			return imported, err
		case there.IsCopyOf(whole):
			imported.Status, err = m.Status(id)
			return imported, err
		}
		// An export may be older than the user's wish to keep the task out of its project's memory.
		whole.Head.Summary.Private = whole.Head.Summary.Private || there.Head.Summary.Private
		if taskID != "" {
			return m.replace(ctx, taskID, there, whole)
		}
	}
}

func (m *Manager) replace(ctx context.Context, taskID string, old, whole *archive.Contents) (imported Imported, err error) {
	if len(old.Nodes) > 0 {
		// Like an abandoned branch, it is for the user alone.
		old.Head.Summary.Private = true
		aside := taskID + "-replaced"
		for n := 2; m.folder.File(aside).Exists(); n++ {
			aside = nthID(taskID+"-replaced", n)
		}
		if _, err := m.restore(aside, old); err != nil {
			return imported, err
		}
		imported.warn("What task %q held before is now task %q.", taskID, aside)
	}
	if err := m.Delete(taskID); err != nil {
		return imported, err
	}
	return m.restoreWithoutErased(ctx, taskID, whole, imported)
}

func (m *Manager) restoreWithoutErased(ctx context.Context, taskID string, whole *archive.Contents, imported Imported) (_ Imported, err error) {
	if imported.Status, err = m.restore(taskID, whole); err != nil {
		return imported, err
	}
	erased, err := m.eraseMarked(ctx, taskID)
	if erased != nil && err == nil {
		imported.warn("The export still holds %s, which you have erased. The task is restored without that.", strings.Join(erased, ", "))
		imported.Status, err = m.Status(taskID)
	}
	return imported, err
}

// restore writes a task that doesn't exist.
func (m *Manager) restore(taskID string, whole *archive.Contents) (report.Status, error) {
	return with(m, taskID, func(t *task) (report.Status, error) {
		s, err := t.file.Restore(whole)
		if err != nil {
			return report.Status{}, err
		}
		status := t.view(s).Status()
		m.listen(Changed{status})
		return status, nil
	})
}
