package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/chat"
)

// importIdentity is how many messages name a log. Agents open with several that are always the same.
const importIdentity = 8

// Imported is the task that holds a log.
type Imported struct {
	Status
	// Warnings tell what was left out of the log, and what was done about a task that was in the way.
	Warnings []string `json:"warnings,omitempty"`
	// Unchanged says that the task already held more than the log.
	Unchanged bool `json:"-"`
}

// Import stores a log as a task, or restores a task from its export.
//
// With no id, a log's is derived from how it begins, so that importing it again after it has grown adds only what is new.
// An older copy then changes nothing, and one that went another way gets a task of its own.
func (m *Manager) Import(ctx context.Context, taskID string, log *logs.Log) (Imported, error) {
	if log.Export != nil {
		return m.importExport(ctx, taskID, log.Export)
	}
	if taskID != "" {
		return m.importLog(taskID, log)
	}
	messages, err := log.Format.ParseAll(log.Messages)
	if err != nil {
		return Imported{}, err
	}
	first := derivedID(log)
	for n := 1; ; n++ {
		taskID := nthID(first, n)
		kin, err := viewing(ctx, m, taskID, func(t *task) (logKinship, error) { return t.kinshipOf(messages) })
		switch {
		case errors.Is(err, ErrNotFound) && taskID != first:
			imported, err := m.importLog(taskID, log)
			imported.warn("The log begins like task %q and then differs, so it became task %q. To move that task to it, name it with --task.", first, taskID)
			return imported, err
		case errors.Is(err, ErrNotFound) || kin == logExtends:
			return m.importLog(taskID, log)
		case err != nil:
			return Imported{}, err
		case kin == logIsOlder:
			status, err := m.Status(taskID)
			imported := Imported{Status: status, Unchanged: true}
			imported.warn("Task %q already has the log's %d messages and more, so it was left as it is. To take it back to them, name it with --task.", taskID, len(messages))
			return imported, err
		}
	}
}

func (i *Imported) warn(format string, args ...any) {
	i.Warnings = append(i.Warnings, fmt.Sprintf(format, args...))
}

func derivedID(log *logs.Log) string {
	hash := sha256.New()
	for _, raw := range log.Messages[:min(len(log.Messages), importIdentity)] {
		hash.Write(raw)
	}
	agent, _, _ := strings.Cut(strings.ToLower(log.Agent), " ")
	return fmt.Sprintf("%s-%.4x", agent, hash.Sum(nil))
}

// nthID is the id itself, then id-2, id-3 and so on.
func nthID(taskID string, n int) string {
	if n == 1 {
		return taskID
	}
	return fmt.Sprintf("%s-%d", taskID, n)
}

// logKinship is how a log stands to a task's history.
type logKinship int

const (
	logDiffers logKinship = iota
	logIsOlder
	logExtends
)

func (t *task) kinshipOf(messages []*chat.Message) (logKinship, error) {
	shared, shorter := 0, min(len(messages), len(t.branch))
	for shared < shorter && t.same(t.branch[shared], messages[shared]) {
		shared++
	}
	switch {
	case shared == len(t.branch):
		return logExtends, nil
	case shared == len(messages):
		return logIsOlder, nil
	case shared < shorter-1:
		return logDiffers, nil
	}
	// A log that is copied in mid-turn ends in the first part of a message.
	entries, err := t.entries(t.branch[shared : shared+1])
	if err != nil {
		return logDiffers, err
	}
	stored, logged := entries[0].Plain(), messages[shared].Plain()
	switch {
	case shared == len(t.branch)-1 && strings.HasPrefix(logged, stored):
		return logExtends, nil
	case shared == len(messages)-1 && strings.HasPrefix(stored, logged):
		return logIsOlder, nil
	}
	return logDiffers, nil
}

func (m *Manager) importLog(taskID string, log *logs.Log) (Imported, error) {
	_, err := m.Open(OpenParams{
		TaskID: taskID, Format: log.Format, Model: Model{ID: log.Model, LoggedWindow: log.Window},
		System: log.System, Tools: log.Tools, Title: condense.Redact(log.Title), Source: log.Agent,
	})
	if err != nil {
		return Imported{}, err
	}
	// Unlike Sync it starts no summary: no agent may ever work in this task.
	return reading(m, taskID, func(t *task) (Imported, error) {
		if err := t.durably(func() error { return t.sync(NewResent(log.Messages), nil) }); err != nil {
			return Imported{}, err
		}
		return Imported{Status: t.status()}, nil
	})
}
