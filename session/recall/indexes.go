package recall

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

const (
	// indexBytes bounds a process's search indexes, but for the one in use. One that goes is built again when it is needed.
	indexBytes = 96 << 20
	indexIdle  = time.Hour
)

// Searcher keeps the search indexes of the tasks that were searched last. Its zero value is ready, and it is safe for concurrent use.
type Searcher struct {
	// mu guards kept, which has the most recently used last, and each one's idle.
	mu   sync.Mutex
	kept []*taskIndex
}

// taskIndex holds a task's first nodes, of every branch. Nodes never change, so it only grows.
type taskIndex struct {
	instance string
	idle     *time.Timer
	bytes    atomic.Int64
	// turn holds a token while index is in use. Unlike a mutex, the wait for it can be cancelled.
	turn  chan struct{}
	index *search.Index
	// identity is that of the last node indexed.
	identity []byte
}

func (r *Searcher) of(instance string) *taskIndex {
	r.mu.Lock()
	defer r.mu.Unlock()
	var one *taskIndex
	if at := slices.IndexFunc(r.kept, func(kept *taskIndex) bool { return kept.instance == instance }); at >= 0 {
		one = r.kept[at]
		r.kept = slices.Delete(r.kept, at, at+1)
		one.idle.Reset(indexIdle)
	} else {
		one = &taskIndex{instance: instance, turn: make(chan struct{}, 1), index: search.NewIndex()}
		one.idle = time.AfterFunc(indexIdle, func() { r.drop(instance) })
	}
	r.kept = append(r.kept, one)
	return one
}

func (r *Searcher) drop(instance string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = slices.DeleteFunc(r.kept, func(kept *taskIndex) bool { return kept.instance == instance })
}

// trim drops the least recently used until the rest are within indexBytes.
func (r *Searcher) trim() {
	r.mu.Lock()
	defer r.mu.Unlock()
	var total int64
	for _, kept := range r.kept {
		total += kept.bytes.Load()
	}
	for total > indexBytes && len(r.kept) > 1 {
		total -= r.kept[0].bytes.Load()
		r.kept[0].idle.Stop()
		r.kept = slices.Delete(r.kept, 0, 1)
	}
}

// withIndex runs fn on an index that has all of a snapshot's nodes, and perhaps later ones.
func (r *Searcher) withIndex(ctx context.Context, s *archive.Snapshot, fn func(*search.Index)) error {
	one := r.of(s.Progress().Instance)
	select {
	case one.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		one.bytes.Store(int64(one.index.Bytes()))
		<-one.turn
		r.trim()
	}()
	// A file that was put back from a backup has the same instance, and may have gone on in another way.
	if last := one.index.Len(); last > 0 && last <= s.NodeCount() && !bytes.Equal(s.Node(last).Identity, one.identity) {
		one.index = search.NewIndex()
	}
	missing := archive.NumbersBetween(one.index.Len()+1, s.NodeCount())
	err := s.Scan(ctx, missing, func(entry condense.Entry) {
		number := one.index.Len() + 1
		one.index.Add(number, entry.Message)
		one.identity = s.Node(number).Identity
	})
	if err == nil {
		fn(one.index)
	}
	return err
}
