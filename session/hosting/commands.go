package hosting

import (
	"context"
	"time"

	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/report"
)

// This file has the user's commands in an agent whose session may have yet to begin.

// edit makes the task if there is none.
func edit(tasks *session.Manager, c Conversation, apply func(*archive.Change)) error {
	_, err := session.With(tasks, c.TaskID, func(t *session.Task) (*archive.Snapshot, error) {
		params := session.OpenParams{Model: c.Model, Source: archive.PluginSource, Project: c.Project, Agent: c.Agent, Recall: new(true)}
		if !t.File.Exists() {
			params.Format = wire.Anthropic // until the agent's log shows its own
		}
		return t.Open(archive.MustStore, params, func(change *archive.Change) error {
			setup := change.Now().Setup()
			setup.Hosting.IsHosted = true
			change.SetSetup(setup)
			apply(change)
			return nil
		})
	})
	return err
}

// HandOver has a plugin's task inherit another, and says so for the user. It makes the task if its session has yet to begin.
func HandOver(ctx context.Context, tasks *session.Manager, p Conversation, from string) (string, error) {
	legacy, err := tasks.Handovers.Legacy(ctx, from, p.Project, p.TaskID)
	if err != nil {
		return "", err
	}
	count := 0
	if err := edit(tasks, p, func(c *archive.Change) { count = c.Inherit(legacy) }); err != nil {
		return "", err
	}
	return report.HandedOver(legacy.Summary(), count), nil
}

// CarriesOn reports whether a task has been handed another. It reads little, for a hook that keeps a turn waiting.
func CarriesOn(tasks *session.Manager, taskID string) bool {
	about, _, _ := tasks.Folder.File(taskID).Peek(time.Second)
	return about.From != ""
}

// SetPrivate is session.Manager's for a plugin's task, which need not have begun.
func SetPrivate(tasks *session.Manager, c Conversation, isPrivate bool) (others []string, err error) {
	if !tasks.Folder.File(c.TaskID).Exists() {
		return nil, edit(tasks, c, func(change *archive.Change) { change.Summary().Private = isPrivate })
	}
	return tasks.SetPrivate(c.TaskID, isPrivate)
}
