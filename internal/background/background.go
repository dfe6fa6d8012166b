// Package background runs the work that outlives a request, and ends it all together. It writes only to the log, and has no locks.
package background

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
)

// Group is a context that lasts until Close, and the goroutines that work under it. It is safe for concurrent use.
type Group struct {
	context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewGroup returns one that is open.
func NewGroup() *Group {
	ctx, stop := context.WithCancel(context.Background())
	return &Group{Context: ctx, stop: stop}
}

// Go runs fn in the background. A panic in it is logged, and ends nothing else.
func (g *Group) Go(what string, fn func()) {
	g.running.Go(func() { _ = Recovering(what, fn) })
}

// Close ends the context, and waits for the goroutines.
func (g *Group) Close() {
	g.stop()
	g.running.Wait()
}

// Recovering turns a panic in fn into an error, and logs it. The log gets no word of the panic's value, which may quote a conversation.
func Recovering(what string, fn func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "in", what, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in Condenser stopped %s; please report it with the log", what)
		}
	}()
	fn()
	return nil
}
