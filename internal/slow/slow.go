// Package slow lets a call tell its caller that it is about to take a while, so that a server can go on to the next request.
package slow

import (
	"context"
	"sync"
)

type key struct{}

// OnBegin returns a context on which a call runs fn, once, before it does anything slow.
// By then the call has taken its place among the calls on its task.
func OnBegin(ctx context.Context, fn func()) context.Context {
	return context.WithValue(ctx, key{}, sync.OnceFunc(fn))
}

// Begin runs the function that OnBegin put on ctx, if any.
func Begin(ctx context.Context) {
	if fn, ok := ctx.Value(key{}).(func()); ok {
		fn()
	}
}
