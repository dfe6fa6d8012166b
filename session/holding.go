package session

import (
	"bytes"
	"context"
)

// activeTasks is how many of the tasks that changed last may have an agent at work.
const activeTasks = 16

// TaskHolding finds the active task whose context holds a word, or returns "".
func (m *Manager) TaskHolding(ctx context.Context, word string) (string, error) {
	listing, err := m.List()
	for _, listed := range listing.Tasks[:min(len(listing.Tasks), activeTasks)] {
		// A task that can't be read is not one in which an agent has just taken a turn.
		holds, _ := viewing(ctx, m, listed.TaskID, func(t *task) (bool, error) { return t.contextHolds(word), nil })
		if holds {
			return listed.TaskID, nil
		}
	}
	return "", err
}

func (t *task) contextHolds(word string) bool {
	for _, message := range t.live {
		if message != nil && bytes.Contains(message.Raw, []byte(word)) {
			return true
		}
	}
	return false
}
