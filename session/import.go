package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/session/archive"
	"condenser/session/match"
	"condenser/session/report"
)

// Imported is the task that holds a log.
type Imported struct {
	report.Status
	// Warnings tell what was left out of the log, and what was done about a task that was in the way.
	Warnings []string `json:"warnings,omitempty"`
	// Unchanged says that the task already held more than the log.
	Unchanged bool `json:"-"`
}

// Import stores a log as a task, or restores a task from its export.
//
// With no id, a log's is derived from how it begins, so that importing it again after it has grown or been rewound
// adds only what is new. An older copy then changes nothing, and one that went another way gets a task of its own.
func (m *Manager) Import(ctx context.Context, taskID string, log *logs.Log) (Imported, error) {
	if log.Export != nil {
		return m.importExport(ctx, taskID, log.Export)
	}
	abandoned := log.Abandoned()
	if taskID != "" {
		return m.importLog(taskID, log, abandoned)
	}
	first := match.IDOfLog(log, abandoned)
	for n := 1; ; n++ {
		taskID := nthID(first, n)
		kin, err := viewing(ctx, m, taskID, func(t report.Task) (match.LogKinship, error) { return match.KinshipOfLog(t.Snapshot, log, abandoned) })
		switch {
		case errors.Is(err, archive.ErrNotFound) && taskID != first:
			imported, err := m.importLog(taskID, log, abandoned)
			if err == nil && m.peek(first).Private {
				imported.Private, err = true, m.SetPrivate(taskID, true)
			}
			imported.warn("The log begins like task %q and then differs, so it became task %q. To move that task to it, name it with --task.", first, taskID)
			return imported, err
		case errors.Is(err, archive.ErrNotFound) || kin == match.LogExtends:
			return m.importLog(taskID, log, abandoned)
		case err != nil:
			return Imported{}, err
		case kin == match.LogIsOlder:
			status, err := m.Status(taskID)
			imported := Imported{Status: status, Unchanged: true}
			imported.warn("Task %q already has the log's %d messages and more, so it was left as it is. To take it back to them, name it with --task.", taskID, len(log.Messages))
			return imported, err
		}
	}
}

func (i *Imported) warn(format string, args ...any) {
	i.Warnings = append(i.Warnings, fmt.Sprintf(format, args...))
}

// nthID is the id itself, then id-2, id-3 and so on.
func nthID(taskID string, n int) string {
	if n == 1 {
		return taskID
	}
	return fmt.Sprintf("%s-%d", taskID, n)
}

func openingOf(log *logs.Log) OpenParams {
	params := OpenParams{
		Format: log.Format, Model: archive.Model{ID: log.Model, LoggedWindow: log.Window},
		System: log.System, Tools: log.Tools, Title: condense.Title(log.Name, archive.TitleLength), Source: log.Agent, Project: log.WorkingFolder(),
	}
	if log.IsAgents {
		params.Agent = log.Agent
	}
	if log.Parent != "" {
		params.Parent = match.IDOfSession(log.Agent, "", log.Parent)
	}
	return params
}

// importLog starts no summary, unlike Sync: no agent may ever work in this task.
func (m *Manager) importLog(taskID string, log *logs.Log, abandoned [][]json.RawMessage) (Imported, error) {
	return with(m, taskID, func(t *task) (Imported, error) {
		s, err := t.open(archive.MustStore, openingOf(log), func(*archive.Change) error { return nil })
		addBranch := func(messages []json.RawMessage) {
			if err == nil {
				s, err = t.update(archive.MustStore, func(c *archive.Change) error { return c.AddBranch(archive.NewHistory(messages)) })
			}
		}
		// A sync of new messages could take the log's rewind for the agent's own compaction, and keep the withdrawn turns in the task's past.
		if err == nil && len(abandoned) > 0 && s.NodeCount() > 0 {
			addBranch(log.Messages)
		}
		if err == nil {
			s, err = t.sync(archive.MustStore, brought{history: archive.NewHistory(log.Messages), times: log.Times})
		}
		for _, earlier := range abandoned {
			addBranch(earlier)
		}
		if err != nil {
			return Imported{}, err
		}
		return Imported{Status: t.view(s).Status()}, nil
	})
}
