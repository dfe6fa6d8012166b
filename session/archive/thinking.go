package archive

import (
	"errors"

	"condenser/internal/llm"
)

// Some models take signed thinking only after the context that it was written in. It is stale under any other,
// and is stripped there. Other models need it back, so this goes by evidence: the model's name, or its refusal.

// BindsThinking reports whether the task's model takes signed thinking only after the context that it was written in.
func (s *Snapshot) BindsThinking() bool {
	model := s.head.Model.ID
	return llm.BindsThinking(model) || (s.head.Binding.Model != "" && s.head.Binding.Model == model)
}

// hasStaleThinking reports whether a node's signed thinking must go from the context with a key.
func (s *Snapshot) hasStaleThinking(number int, key ContextKey) bool {
	return number <= s.head.Binding.Through || (s.BindsThinking() && s.Node(number).Answered != key)
}

// StripThinking learns from a provider's refusal of signed thinking, so that the context lacks what may be stale.
func (c *Change) StripThinking() error {
	s, learned := c.Now(), &c.next.head.Binding
	wasEverChanged := len(s.condensations) > 0 || s.showsAddition() || s.head.Withdrawals > 0
	switch {
	case !wasEverChanged || learned.Through == len(s.nodes):
		return errors.New("the provider refuses signed thinking in a history that Condenser has not changed, or has already stripped")
	case !s.BindsThinking() && s.hasThinkingFromAnotherContext():
		learned.Model = s.head.Model.ID
	default:
		learned.Through = len(s.nodes)
	}
	c.isStale = true
	return nil
}

func (s *Snapshot) hasThinkingFromAnotherContext() bool {
	for number, message := range s.kept {
		if message != nil && s.Node(number).Answered != s.context.Key && message.HasSignedThinking() {
			return true
		}
	}
	return false
}
