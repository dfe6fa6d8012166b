package session

import (
	"bytes"
	"context"
)

// activeTasks is how many of the tasks that changed last may have an agent at work.
const activeTasks = 16

// TasksHolding lists the active tasks whose context holds a word.
func (m *Manager) TasksHolding(ctx context.Context, word string) (taskIDs []string, err error) {
	listing, err := m.List()
	for _, listed := range listing.Tasks[:min(len(listing.Tasks), activeTasks)] {
		// A task that can't be read is not one in which an agent has just taken a turn.
		holds, _ := viewing(ctx, m, listed.TaskID, func(t *task) (bool, error) { return t.contextHolds(word), nil })
		if holds {
			taskIDs = append(taskIDs, listed.TaskID)
		}
	}
	return taskIDs, err
}

func (t *task) contextHolds(word string) bool {
	for _, message := range t.live {
		if message != nil && bytes.Contains(message.Raw, []byte(word)) {
			return true
		}
	}
	return false
}
