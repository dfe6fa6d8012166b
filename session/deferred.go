package session

import (
	"strings"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/tokens"
	"condenser/internal/wire"
)

// meanDeferred is the mean size of the deferred tools in a list, given the text of the others.
func meanDeferred(tools, loadedText string) int {
	return (tokens.Count(wire.Flatten(tools)) - tokens.Count(loadedText)) / max(strings.Count(tools, `"defer_loading"`), 1)
}

// referencedTokens is the size of the deferred tools that some messages load. They stay loaded, and so can't be condensed.
func (t *task) referencedTokens(messages []*chat.Message) int {
	if t.head.Frame.DeferredEach == 0 {
		return 0
	}
	loaded := map[string]bool{}
	for _, message := range messages {
		for _, name := range llm.ReferencedTools(message.Raw) {
			loaded[name] = true
		}
	}
	return len(loaded) * t.head.Frame.DeferredEach
}
