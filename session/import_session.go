package session

import (
	"context"
	"slices"
	"strings"

	"condenser/internal/agent/logs"
	"condenser/session/archive"
	"condenser/session/match"
)

// ImportSession is Import for a log of an agent on this machine, which may have been archived while it was written.
// Such a session is left as it is. Any other gets the id that a plugin would give it, so that resuming it carries that task on.
func (m *Manager) ImportSession(ctx context.Context, log *logs.Log) (imported Imported, wasArchived bool, err error) {
	if log.Session == "" || m.folder.File(match.IDOfLog(log, log.Abandoned())).Exists() {
		imported, err = m.Import(ctx, "", log)
		return imported, false, err
	}
	taskID := match.IDOfSession(log.Agent, log.Parent, log.Session)
	files, _ := m.folder.Files() // if the folder can't be read, the import says so
	wasServed := slices.ContainsFunc(files, func(file archive.File) bool { return strings.HasPrefix(file.IDStart(), match.ScopeOf(log.Session)) })
	if wasServed || m.peek(taskID).Source == archive.PluginSource {
		return Imported{}, true, nil
	}
	imported, err = m.Import(ctx, taskID, log)
	return imported, false, err
}
