package session

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

var errSnapshot = errors.New("a snapshot of a task cannot be written to")

// viewing runs fn on a snapshot of a task, with no lock held: fn may be slow, and holds up nobody.
// It sees the task as it was after all earlier calls. Every method that only reads works on a snapshot.
func viewing[T any](ctx context.Context, m *Manager, taskID string, fn func(*task) (T, error)) (result T, err error) {
	snapshot, err := reading(m, taskID, (*task).snapshot)
	if err != nil {
		return result, err
	}
	Slow(ctx)
	result, err = fn(snapshot)
	return result, explainNotFound(err, taskID)
}

// snapshot copies what later changes would overwrite. Nodes, records, layers and messages never change, and are shared.
func (t *task) snapshot() (*task, error) {
	copied := &task{m: t.m, id: t.id, file: t.file, cache: t.cache, upstream: t.upstream, storedNodes: t.storedNodes, isSnapshot: true}
	copied.nodes, copied.records = slices.Clip(t.nodes), slices.Clip(t.records)
	copied.branch, copied.live, copied.spellings = slices.Clone(t.branch), maps.Clone(t.live), nil
	encoded, err := json.Marshal(t.head)
	if err != nil {
		return nil, err
	}
	copied.head = head{}
	return copied, json.Unmarshal(encoded, &copied.head)
}
