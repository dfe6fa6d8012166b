package rpc

import (
	"context"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/internal/slow"
)

// cancellable serves $/cancelRequest, and gives each call a context that ends with it or with life.
// The call stays on the read loop until slow.Begin releases it.
//
// The library's own CancelHandler derives from a pooled context, which panics once that is recycled.
func cancellable(life context.Context, handler jsonrpc2.Handler) jsonrpc2.Handler {
	var running sync.Map
	return func(pooled context.Context, request *jsonrpc2.Request) (any, error) {
		if request.Method() == protocol.MethodCancelRequest {
			if cancel, ok := running.Load(gjson.GetBytes(request.Params(), "id").String()); ok {
				cancel.(context.CancelFunc)()
			}
			return nil, nil
		}
		ctx, cancel := context.WithCancel(life)
		defer cancel()
		if request.IsCall() {
			id, _ := request.ID().StringValue()
			if number, ok := request.ID().Number(); ok {
				id = strconv.FormatInt(number, 10)
			}
			running.Store(id, cancel)
			defer running.Delete(id)
		}
		// A timer may release the loop, which it must not do once the handler has returned.
		var release sync.Once
		defer release.Do(func() {})
		return handler(slow.OnBegin(ctx, func() { release.Do(func() { jsonrpc2.Async(pooled) }) }), request)
	}
}
