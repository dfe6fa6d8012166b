// Package importer decides which task an agent's log or an export becomes, so that no task is lost or stored twice.
//
// It reads the data folder's files, and changes tasks only through [Tasks]. It has no locks.
package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/agent/logs"
	"condenser/session/archive"
	"condenser/session/match"
	"condenser/session/report"
)

// Tasks is what an Importer needs of the tasks.
type Tasks interface {
	View(ctx context.Context, taskID string) (report.Task, error)
	StoreLog(taskID string, log *logs.Log, abandoned [][]json.RawMessage) (report.Status, error)
	Restore(taskID string, whole *archive.Contents) error
	Delete(taskID string) error
}

// Importer imports into one data folder.
type Importer struct {
	Folder archive.Folder
	Tasks  Tasks
	// EraseMarked erases from a restored task what the user has erased since its export.
	EraseMarked func(ctx context.Context, taskID string) (handles []string, err error)
}

// Imported is the task that holds a log.
type Imported struct {
	report.Status
	// Warnings tell what was left out of the log, and what was done about a task that was in the way.
	Warnings []string `json:"warnings,omitempty"`
	// Unchanged says that the task already held more than the log.
	Unchanged bool `json:"-"`
}

func (i *Imported) warn(format string, args ...any) {
	i.Warnings = append(i.Warnings, fmt.Sprintf(format, args...))
}

// Import stores a log as a task, or restores a task from its export.
//
// With no id, a log's is derived from how it begins, so that importing it again after it has grown or been rewound
// adds only what is new. An older copy then changes nothing, and one that went another way gets a task of its own.
func (im Importer) Import(ctx context.Context, taskID string, log *logs.Log) (imported Imported, err error) {
	if log.Export != nil {
		return im.importExport(ctx, taskID, log.Export)
	}
	abandoned := log.Abandoned()
	if taskID != "" {
		imported.Status, err = im.Tasks.StoreLog(taskID, log, abandoned)
		return imported, err
	}
	first := match.IDOfLog(log, abandoned)
	for n := 1; ; n++ {
		taskID := nthID(first, n)
		there, err := im.Tasks.View(ctx, taskID)
		var kin match.LogKinship
		if err == nil {
			kin, err = match.KinshipOfLog(there.Snapshot, log, abandoned)
		}
		switch {
		case errors.Is(err, archive.ErrNotFound) && taskID != first:
			imported.Status, err = im.Tasks.StoreLog(taskID, log, abandoned)
			imported.warn("The log begins like task %q and then differs, so it became task %q. To move that task to it, name it with --task.", first, taskID)
			return imported, err
		case errors.Is(err, archive.ErrNotFound) || kin == match.LogExtends:
			imported.Status, err = im.Tasks.StoreLog(taskID, log, abandoned)
			return imported, err
		case err != nil:
			return Imported{}, err
		case kin == match.LogIsOlder:
			imported = Imported{Status: there.Status(), Unchanged: true}
			imported.warn("Task %q already has the log's %d messages and more, so it was left as it is. To take it back to them, name it with --task.", taskID, len(log.Messages))
			return imported, nil
		}
	}
}

// nthID is the id itself, then id-2, id-3 and so on.
func nthID(taskID string, n int) string {
	if n == 1 {
		return taskID
	}
	return fmt.Sprintf("%s-%d", taskID, n)
}

// ImportSession is Import for a log of an agent on this machine, which may have been archived while it was written.
// Such a session is left as it is. Any other gets the id that a plugin would give it, so that resuming it carries that task on.
func (im Importer) ImportSession(ctx context.Context, log *logs.Log) (imported Imported, wasArchived bool, err error) {
	if log.Session == "" || im.Folder.File(match.IDOfLog(log, log.Abandoned())).Exists() {
		imported, err = im.Import(ctx, "", log)
		return imported, false, err
	}
	taskID := match.IDOfSession(log.Agent, log.Parent, log.Session)
	files, _ := im.Folder.Files() // if the folder can't be read, the import says so
	wasServed := slices.ContainsFunc(files, func(file archive.File) bool { return strings.HasPrefix(file.IDStart(), match.ScopeOf(log.Session)) })
	if wasServed || im.Folder.Peek(taskID).Source == archive.PluginSource {
		return Imported{}, true, nil
	}
	imported, err = im.Import(ctx, taskID, log)
	return imported, false, err
}
