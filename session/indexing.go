package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"condenser/internal/background"
	"condenser/session/archive"
	"condenser/session/recall"
)

// A task is indexed a while after it has changed, so that several turns share the work. After a large change, which a search
// would be slow to catch up with, the wait only lets the request's own writes finish.
const (
	indexAfter      = time.Second
	indexLargeAfter = 30 * time.Millisecond
	largeTokens     = 10_000
)

// indexer keeps the search indexes up with this process's changes, and holds up no request.
type indexer struct {
	recall.Indexes
	// working is full while tasks are indexed. It is no mutex, since a wait for one stops the tests' clock.
	working      chan struct{}
	isCatchingUp atomic.Bool

	// mu guards the newest snapshot of each task that waits, how much they have grown, and the timer, which is nil if none waits.
	mu      sync.Mutex
	waiting map[string]*archive.Snapshot
	grown   int
	timer   *time.Timer
}

// noteChange takes a task as it was before a change, and after.
func (x *indexer) noteChange(before, now *archive.Snapshot) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.timer == nil {
		x.waiting, x.grown, x.timer = map[string]*archive.Snapshot{}, 0, time.AfterFunc(indexAfter, x.flush)
	}
	x.waiting[now.ID()] = now
	wasSmall := x.grown < largeTokens
	for number := before.NodeCount() + 1; number <= now.NodeCount(); number++ {
		x.grown += now.Node(number).Size.Total()
	}
	if wasSmall && x.grown >= largeTokens {
		x.timer.Reset(indexLargeAfter)
	}
}

// flush returns once every change that was noted is indexed.
func (x *indexer) flush() {
	x.working <- struct{}{}
	defer func() { <-x.working }()
	x.mu.Lock()
	waiting := x.waiting
	if x.timer != nil {
		x.timer.Stop()
	}
	x.waiting, x.timer = nil, nil
	x.mu.Unlock()
	for _, s := range waiting {
		_ = background.Recovering("indexing a task", func() { x.Update(context.Background(), s) }) // logged
	}
}

// unindex leaves nothing of a task in any search index.
func (m *Manager) unindex(taskID string) error {
	x := &m.indexes
	x.mu.Lock()
	delete(x.waiting, taskID)
	x.mu.Unlock()
	return x.Remove(taskID)
}

// catchUpLater indexes those of a project's tasks that a turn had no time for.
func (m *Manager) catchUpLater(project string) {
	if m.indexes.isCatchingUp.CompareAndSwap(false, true) {
		m.background.Go("indexing a project", func() {
			defer m.indexes.isCatchingUp.Store(false)
			m.indexes.CatchUp(m.background, recall.SharedWith(project))
		})
	}
}
