package session

import (
	"encoding/json"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/session/archive"
	"condenser/session/events"
	"condenser/session/match"
	"condenser/session/report"
)

// This file stores what is imported. Package importer decides under which id.

// StoreLog makes a task hold a log and its abandoned branches. It starts no summary, unlike Sync: no agent may ever work in this task.
func (m *Manager) StoreLog(taskID string, log *logs.Log, abandoned [][]json.RawMessage) (report.Status, error) {
	return With(m, taskID, func(t *Task) (report.Status, error) {
		s, err := t.Open(archive.MustStore, openingOf(log), func(*archive.Change) error { return nil })
		addBranch := func(messages []json.RawMessage) {
			if err == nil {
				s, err = t.Store(archive.MustStore, func(c *archive.Change) error { return c.AddBranch(archive.NewHistory(messages)) })
			}
		}
		// A sync of new messages could take the log's rewind for the agent's own compaction, and keep the withdrawn turns in the task's past.
		if err == nil && len(abandoned) > 0 && s.NodeCount() > 0 {
			addBranch(log.Messages)
		}
		if err == nil {
			s, err = intake{task: t, history: archive.NewHistory(log.Messages), times: log.Times}.sync(archive.MustStore)
		}
		for _, earlier := range abandoned {
			addBranch(earlier)
		}
		if err != nil {
			return report.Status{}, err
		}
		return t.View(s).Status(), nil
	})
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

// Restore writes a task that doesn't exist.
func (m *Manager) Restore(taskID string, whole *archive.Contents) error {
	_, err := With(m, taskID, func(t *Task) (*archive.Snapshot, error) {
		s, err := t.File.Restore(whole)
		if err == nil {
			m.listen(events.Changed{Status: t.View(s).Status()})
		}
		return s, err
	})
	return err
}
