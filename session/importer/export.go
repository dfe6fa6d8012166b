package importer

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

// importExport restores an export, and tells of what in it has no effect.
func (im Importer) importExport(ctx context.Context, taskID string, document []byte) (Imported, error) {
	whole, err := report.ReadExport(document)
	if err != nil {
		return Imported{}, fmt.Errorf(`the export can't be restored (%w): export the task again, or delete the file's "stored" to import only its current messages`, err)
	}
	var imported Imported
	if taskID, err = im.placeExport(ctx, taskID, whole, &imported); err != nil {
		return imported, err
	}
	task, err := im.Tasks.View(ctx, taskID)
	if err != nil {
		return imported, err
	}
	imported.Status = task.Status()
	again, err := task.Export(ctx, "json")
	// What was erased since the export makes a difference too, and has had its own warning.
	if fields := ignoredEdits(document, []byte(again), whole.Edited); err == nil && fields != nil && task.Withdrawals() == whole.Head.Withdrawals {
		const mostNamed = 10
		imported.warn(`What the file has under %s was not applied. An export restores the task from "stored", `+
			"with edits to the words of its messages: make other changes in the task itself.", strings.Join(fields[:min(len(fields), mostNamed)], " and "))
	}
	if stale := slices.DeleteFunc(slices.Clone(whole.Edited), func(number int) bool { return !task.Lacks(number) }); len(stale) > 0 {
		imported.warn("The edits to %s are in the history, but the condensation in force was made from the old words.", strings.Join(archive.Handles(stale), ", "))
	}
	return imported, err
}

// placeExport restores an export under its own id, unless another is given, and returns the id that it has. No task is lost to it:
// without an id it makes way, and with one the task that was there is kept under another.
func (im Importer) placeExport(ctx context.Context, taskID string, whole *archive.Contents, imported *Imported) (string, error) {
	about := &whole.Head.Summary
	wanted := cmp.Or(taskID, about.TaskID)
	// An export may be older than the user's wish to keep the task out of its project's memory.
	about.Private = about.Private || im.Folder.Peek(about.TaskID).Private || im.Folder.Peek(wanted).Private
	for n := 1; ; n++ {
		id := nthID(wanted, n)
		task, err := im.Tasks.View(ctx, id)
		var there *archive.Contents
		if err == nil {
			there, err = task.Contents(ctx)
		}
		switch {
		case errors.Is(err, archive.ErrNotFound):
			if id != wanted {
				imported.warn("Task %q differs from the export and was left as it is, so the export became task %q.", wanted, id)
			}
			return id, im.restoreWithoutErased(ctx, id, whole, imported)
		case err != nil || there.IsCopyOf(whole):
			return id, err
		}
		if taskID != "" {
			return id, im.replace(ctx, id, there, whole, imported)
		}
	}
}

func (im Importer) replace(ctx context.Context, taskID string, old, whole *archive.Contents, imported *Imported) error {
	if len(old.Nodes) > 0 {
		// Like an abandoned branch, it is for the user alone.
		old.Head.Summary.Private = true
		aside := taskID + "-replaced"
		for n := 2; im.Folder.File(aside).Exists(); n++ {
			aside = nthID(taskID+"-replaced", n)
		}
		if err := im.Tasks.Restore(aside, old); err != nil {
			return err
		}
		imported.warn("What task %q held before is now task %q.", taskID, aside)
	}
	if err := im.Tasks.Delete(taskID); err != nil {
		return err
	}
	return im.restoreWithoutErased(ctx, taskID, whole, imported)
}

func (im Importer) restoreWithoutErased(ctx context.Context, taskID string, whole *archive.Contents, imported *Imported) error {
	if err := im.Tasks.Restore(taskID, whole); err != nil {
		return err
	}
	erased, err := im.EraseMarked(ctx, taskID)
	if erased != nil && err == nil {
		imported.warn("The export still holds %s, which you have erased. The task is restored without that.", strings.Join(erased, ", "))
	}
	return err
}
