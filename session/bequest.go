package session

import (
	"context"
	"fmt"
	"sync/atomic"

	"condenser/session/archive"
)

// A Bequest is an earlier task for the first conversation of a run. A nil one is none. It is safe for concurrent use.
type Bequest struct {
	Task archive.Summary
	// isSettled is set once a request that had it was answered. Until then an agent may start its conversation anew.
	isSettled atomic.Bool
}

// Bequeath finds a task for the Requests of an agent in a folder.
func (m *Manager) Bequeath(name, folder string) (*Bequest, error) {
	s, err := m.earlierTask(name, folder, "")
	if err != nil {
		return nil, err
	}
	return &Bequest{Task: s.Summary()}, nil
}

// IsWaiting reports whether no conversation has taken it up yet.
func (b *Bequest) IsWaiting() bool { return b != nil && !b.isSettled.Load() }

func (b *Bequest) settle() {
	if b != nil {
		b.isSettled.Store(true)
	}
}

// legacyFor reads the task as it is when the first request comes. If that fails, the user is told and the agent goes on without it.
func (b *Bequest) legacyFor(ctx context.Context, m *Manager, heir string) *archive.Legacy {
	if !b.IsWaiting() || heir == b.Task.TaskID {
		return nil
	}
	legacy, err := m.legacyOf(ctx, b.Task.TaskID, "", heir)
	if err != nil {
		m.listen(Failed{Notice: Notice{TaskID: heir, Message: fmt.Sprintf("The agent starts without the earlier task: %v.", err), Notify: true}})
		return nil
	}
	return legacy
}
