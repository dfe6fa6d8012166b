package main

import (
	"testing"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/wire"
)

func TestOnlyTheSharedStartIsReadFromTheCache(t *testing.T) {
	sized := func(text string, tokens int) *chat.Message {
		message := wire.Anthropic.UserText(text)
		message.Presize(chat.Size{Human: tokens})
		return message
	}
	a, b, c := sized("a", 100), sized("b", 10), sized("c", 1)
	total := bill{window: 110}
	total.send([]*chat.Message{a, b})
	total.send([]*chat.Message{a, b, c})
	total.send([]*chat.Message{b, c})
	if want := (llm.Usage{Input: 232, CacheRead: 110, CacheWrite: 122}); total.usage != want || total.tooLarge != 1 {
		t.Errorf("got %+v and %d too large", total.usage, total.tooLarge)
	}
}
