package session

import (
	"context"
	"errors"

	"condenser/internal/llm"
	"condenser/session/store"
)

// Some models take signed thinking only after the context that it was written in. It is stale under any other,
// and is stripped there. Other models need it back, so this goes by evidence: the model's name, or its refusal.

var errThinkingNotOurs = errors.New("the provider refuses signed thinking in a history that Condenser has not changed, or has already stripped")

func (t *task) bindsThinking() bool {
	model := t.head.Model.ID
	return llm.BindsThinking(model) || (t.head.Binding.Model != "" && t.head.Binding.Model == model)
}

// hasStaleThinking reports whether a node's signed thinking must go from the context with a key.
func (t *task) hasStaleThinking(number int, key contextKey) bool {
	return number <= t.head.Binding.Through || (t.bindsThinking() && t.node(number).Answered != key)
}

// StripThinking learns from a refusal of signed thinking, and returns a context without what may be stale.
func (m *Manager) StripThinking(ctx context.Context, taskID string, history Resent) (Context, error) {
	return with(m, taskID, func(t *task) (Context, error) {
		err := t.write(func(*store.Tx) error {
			switch learned := &t.head.Binding; {
			case !t.wasEverChanged() || learned.Through == len(t.nodes):
				return errThinkingNotOurs
			case !t.bindsThinking() && t.hasStaleReply():
				learned.Model = t.head.Model.ID
			default:
				learned.Through = len(t.nodes)
			}
			return nil
		})
		if err != nil {
			return Context{}, err
		}
		return t.prepare(ctx, history, 0, nil)
	})
}

// wasEverChanged reports whether any reply may have answered another context than the client's own.
func (t *task) wasEverChanged() bool { return len(t.records) > 0 || t.showsRecall() }

// hasStaleReply reports whether the context holds signed thinking that was written in another.
func (t *task) hasStaleReply() bool {
	key := t.key()
	for number, message := range t.live {
		if message != nil && t.node(number).Answered != key && message.HasSignedThinking() {
			return true
		}
	}
	return false
}
