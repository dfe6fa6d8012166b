package session

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/store"
)

// AppendParams adds messages to a task.
type AppendParams struct {
	TaskID   string            `json:"taskId"`
	Messages []json.RawMessage `json:"messages"`
	// Usage is the provider's usage object for the last reply.
	Usage json.RawMessage `json:"usage,omitempty"`
	// ExpectLength is the history's length before these messages. It makes a retry safe.
	ExpectLength *int `json:"expectLength,omitempty"`
}

// Append stores messages, all or none, and returns once they are on disk.
func (m *Manager) Append(params AppendParams) (Status, error) {
	return with(m, params.TaskID, func(t *task) (Status, error) {
		if t.view == nil {
			if err := t.refresh(); err != nil {
				return Status{}, err
			}
		}
		messages, err := t.format().ParseAll(params.Messages)
		if err != nil {
			return Status{}, err
		}
		chat.Tokens(messages) // counted before the file is locked
		return t.commitDurably(func(tx *store.Tx) error {
			if expected := params.ExpectLength; expected != nil && *expected != len(t.branch) {
				return t.checkRetry(*expected, messages)
			}
			t.head.Settled = 0
			if err := t.extend(tx, messages); err != nil {
				return err
			}
			return t.learnFromReply(tx, params.Usage)
		})
	})
}

func (t *task) checkRetry(expected int, messages []*chat.Message) error {
	end := expected + len(messages)
	if expected >= 0 && end <= len(t.branch) && slices.EqualFunc(t.branch[expected:end], messages, t.same) {
		return errUnchanged
	}
	return fmt.Errorf("expectLength is %d but the history has %d messages, so nothing was appended: send the whole history with task/sync", expected, len(t.branch))
}

func (t *task) same(number int, message *chat.Message) bool {
	identity := message.Identity()
	return bytes.Equal(t.node(number).Identity, identity[:])
}

// extend adds new nodes at the tip.
func (t *task) extend(tx *store.Tx, messages []*chat.Message) error {
	// A client that has never asked for a context has sent its history as it is.
	answered := contextKey{Frame: t.head.Frame.Digest}
	if t.head.Served != nil {
		answered = *t.head.Served
	}
	for _, message := range messages {
		added := node{Parent: t.head.Tip, Role: message.Role, Size: message.Size()}
		added.identify(message)
		if message.Role == chat.Assistant {
			added.Answered = answered
			t.accepted()
		}
		t.nodes = append(t.nodes, added)
		number := len(t.nodes)
		t.live[number], t.spellings[number] = message, maphash.Bytes(hashSeed, message.Raw)
		t.moveTo(number)
		if t.head.Summary.Title == "" {
			t.head.Summary.Title = excerpt(condense.Redact(message.Typed()), titleLength)
		}
		if err := tx.Put(store.Originals, number, message.Raw); err != nil {
			return err
		}
	}
	return nil
}

// History returns the current branch's messages as they came.
func (m *Manager) History(ctx context.Context, taskID string) ([]json.RawMessage, error) {
	return viewing(ctx, m, taskID, func(t *task) (raws []json.RawMessage, err error) {
		err = t.read(func(tx *store.Tx) error {
			raws = t.originals(tx)
			return nil
		})
		return raws, err
	})
}

func (t *task) originals(tx *store.Tx) []json.RawMessage {
	raws := make([]json.RawMessage, len(t.branch))
	for i, number := range t.branch {
		raws[i] = tx.Get(store.Originals, t.version(number))
	}
	return raws
}
