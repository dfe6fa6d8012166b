package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/agent/logs"
	"condenser/internal/wire"
	"condenser/session/store"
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
	first := derivedID(log, abandoned)
	for n := 1; ; n++ {
		taskID := nthID(first, n)
		kin, err := viewing(ctx, m, taskID, func(t *task) (logKinship, error) { return t.kinshipOfLog(log, abandoned) })
		switch {
		case errors.Is(err, ErrNotFound) && taskID != first:
			imported, err := m.importLog(taskID, log, abandoned)
			imported.warn("The log begins like task %q and then differs, so it became task %q. To move that task to it, name it with --task.", first, taskID)
			return imported, err
		case errors.Is(err, ErrNotFound) || kin == logExtends:
			return m.importLog(taskID, log, abandoned)
		case err != nil:
			return Imported{}, err
		case kin == logIsOlder:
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

// derivedID goes by the earliest history that is long enough, since a rewind may replace a log's very first message.
func derivedID(log *logs.Log, abandoned [][]json.RawMessage) string {
	history := log.Messages
	if at := slices.IndexFunc(abandoned, func(earlier []json.RawMessage) bool { return len(earlier) >= importIdentity }); at >= 0 {
		history = abandoned[at]
	}
	hash := sha256.New()
	for _, raw := range history[:min(len(history), importIdentity)] {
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

// kinshipOfLog allows for rewinds. A log extends a task that ends on any of its branches, and is older than one that holds all of it.
func (t *task) kinshipOfLog(log *logs.Log, abandoned [][]json.RawMessage) (logKinship, error) {
	kin, err := t.kinshipOf(log.Format, log.Messages)
	if err != nil || kin == logExtends {
		return kin, err
	}
	for _, history := range slices.Backward(abandoned) {
		if kin, err := t.kinshipOf(log.Format, history); err != nil || kin == logExtends {
			return kin, err
		}
	}
	if kin == logDiffers && log.Format == t.format() {
		if _, fresh, err := t.follow(t.incoming(NewResent(log.Messages))); err != nil || len(fresh) == 0 {
			return logIsOlder, err
		}
	}
	return kin, nil
}

func (t *task) kinshipOf(format wire.Format, history []json.RawMessage) (logKinship, error) {
	messages, err := format.ParseAll(history)
	if err != nil {
		return logDiffers, err
	}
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

func (m *Manager) importLog(taskID string, log *logs.Log, abandoned [][]json.RawMessage) (Imported, error) {
	_, err := m.Open(OpenParams{
		TaskID: taskID, Format: log.Format, Model: Model{ID: log.Model, LoggedWindow: log.Window},
		System: log.System, Tools: log.Tools, Title: condense.Redact(log.Title), Source: log.Agent,
	})
	if err != nil {
		return Imported{}, err
	}
	// Unlike Sync it starts no summary: no agent may ever work in this task.
	return reading(m, taskID, func(t *task) (Imported, error) {
		if err := t.durably(func() error { return t.storeLog(log.Messages, abandoned) }); err != nil {
			return Imported{}, err
		}
		return Imported{Status: t.status()}, nil
	})
}

func (t *task) storeLog(history []json.RawMessage, abandoned [][]json.RawMessage) error {
	// A sync of new messages could take the log's rewind for the agent's own compaction, and keep the withdrawn turns in the task's past.
	if len(abandoned) > 0 && len(t.nodes) > 0 {
		if err := t.storeBranch(history); err != nil {
			return err
		}
	}
	if err := t.sync(NewResent(history), nil); err != nil {
		return err
	}
	for _, earlier := range abandoned {
		if err := t.storeBranch(earlier); err != nil {
			return err
		}
	}
	return nil
}

// storeBranch stores the messages of a history that the task lacks, and leaves the task where it is.
func (t *task) storeBranch(history []json.RawMessage) error {
	incoming := t.incoming(NewResent(history))
	return t.write(func(tx *store.Tx) error {
		path, fresh, err := t.follow(incoming)
		if err != nil || len(fresh) == 0 {
			return cmp.Or(err, errUnchanged)
		}
		defer t.moveTo(t.head.Tip)
		fork := 0
		if len(path) > 0 {
			fork = path[len(path)-1].node
		}
		t.moveTo(fork)
		return t.extend(tx, fresh)
	})
}
