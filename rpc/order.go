package rpc

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"go.lsp.dev/protocol"

	"condenser/internal/slow"
)

// loopPatience is how long a call on a task may keep the read loop, whatever holds it up.
const loopPatience = 50 * time.Millisecond

// callOrder keeps each task's calls in order once they have left the read loop.
type callOrder struct {
	mu sync.Mutex
	// last holds, for each task with calls under way, a channel that closes when the newest has taken its place.
	last map[string]chan struct{}
}

func usesTasks(method string) bool {
	area, _, _ := strings.Cut(method, "/")
	return method == protocol.MethodWorkspaceExecuteCommand || slices.Contains([]string{"task", "context", "store", "plugin"}, area)
}

// taskOf names the task that a call works on: a command has it as its first argument. A call on the whole folder has an empty id.
func taskOf(params []byte) string {
	if taskID := gjson.GetBytes(params, "taskId"); taskID.Exists() {
		return taskID.Str
	}
	return gjson.GetBytes(params, "arguments.0").Str
}

// run calls fn after the task's earlier calls have ended or turned slow. With no id it follows those of all tasks.
// It must be called on the read loop, which it frees when fn turns slow or takes long.
func (o *callOrder) run(ctx context.Context, fn method, params []byte) (any, error) {
	earlier, pass := o.join(taskOf(params))
	leaveLoop := func() { slow.Begin(ctx) }
	defer time.AfterFunc(loopPatience, leaveLoop).Stop()
	if err := awaitAll(ctx, earlier); err != nil {
		go func() {
			_ = awaitAll(context.Background(), earlier) // it ends with them
			pass()
		}()
		return nil, err
	}
	defer pass()
	return fn(slow.OnBegin(ctx, func() {
		pass()
		leaveLoop()
	}), params)
}

// join returns the calls to wait for, and the function that lets the next one go.
func (o *callOrder) join(taskID string) (earlier []chan struct{}, pass func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if taskID == "" {
		return slices.Collect(maps.Values(o.last)), func() {}
	}
	if before := o.last[taskID]; before != nil {
		earlier = append(earlier, before)
	}
	own := make(chan struct{})
	o.last[taskID] = own
	return earlier, sync.OnceFunc(func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		close(own)
		if o.last[taskID] == own {
			delete(o.last, taskID)
		}
	})
}

// settle waits until all calls so far have ended or turned slow.
func (o *callOrder) settle(ctx context.Context) error {
	earlier, _ := o.join("")
	return awaitAll(ctx, earlier)
}

func awaitAll(ctx context.Context, calls []chan struct{}) error {
	for _, done := range calls {
		select {
		case <-done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
