package llm

import (
	"strings"
	"sync/atomic"
)

// withLatest has a function of a model's id remember its latest result. Every request asks about its model many times.
func withLatest[T any](of func(id string) T) func(id string) T {
	type result struct {
		id    string
		value T
	}
	var latest atomic.Pointer[result]
	return func(id string) T {
		known := latest.Load()
		if known == nil || known.id != id {
			id = strings.Clone(id) // it may be a piece of a large text
			known = &result{id, of(id)}
			latest.Store(known)
		}
		return known.value
	}
}
