package main

import (
	"bytes"

	"condenser/internal/chat"
	"condenser/internal/llm"
)

// bill adds up the requests that a provider with a prefix cache receives.
type bill struct {
	window int
	last   []*chat.Message

	usage              llm.Usage
	requests, tooLarge int
}

func (b *bill) send(request []*chat.Message) {
	shared := 0
	for shared < min(len(request), len(b.last)) && bytes.Equal(request[shared].Raw, b.last[shared].Raw) {
		shared++
	}
	read, written := chat.Tokens(request[:shared]), chat.Tokens(request[shared:])
	b.usage.Input += read + written
	b.usage.CacheRead += read
	b.usage.CacheWrite += written
	if b.requests++; read+written > b.window {
		b.tooLarge++
	}
	b.last = request
}
