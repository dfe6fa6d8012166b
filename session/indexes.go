package session

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"condenser/condense"
	"condenser/session/search"
)

const (
	// indexBytes bounds a process's search indexes, but for the one in use. One that goes is built again when it is needed.
	indexBytes = 96 << 20
	indexIdle  = time.Hour
)

// indexes keeps the search indexes of the tasks that were searched last. Its zero value is ready.
type indexes struct {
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

func (all *indexes) of(instance string) *taskIndex {
	all.mu.Lock()
	defer all.mu.Unlock()
	var one *taskIndex
	if at := slices.IndexFunc(all.kept, func(kept *taskIndex) bool { return kept.instance == instance }); at >= 0 {
		one = all.kept[at]
		all.kept = slices.Delete(all.kept, at, at+1)
		one.idle.Reset(indexIdle)
	} else {
		one = &taskIndex{instance: instance, turn: make(chan struct{}, 1), index: search.NewIndex()}
		one.idle = time.AfterFunc(indexIdle, func() { all.drop(instance) })
	}
	all.kept = append(all.kept, one)
	return one
}

func (all *indexes) drop(instance string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.kept = slices.DeleteFunc(all.kept, func(kept *taskIndex) bool { return kept.instance == instance })
}

// trim drops the least recently used until the rest are within indexBytes.
func (all *indexes) trim() {
	all.mu.Lock()
	defer all.mu.Unlock()
	var total int64
	for _, kept := range all.kept {
		total += kept.bytes.Load()
	}
	for total > indexBytes && len(all.kept) > 1 {
		total -= all.kept[0].bytes.Load()
		all.kept[0].idle.Stop()
		all.kept = slices.Delete(all.kept, 0, 1)
	}
}

// withIndex runs fn on an index that has all of a snapshot's nodes, and perhaps later ones.
func (t *task) withIndex(ctx context.Context, fn func(*search.Index)) error {
	one := t.m.indexes.of(t.head.Instance)
	select {
	case one.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		one.bytes.Store(int64(one.index.Bytes()))
		<-one.turn
		t.m.indexes.trim()
	}()
	// A file that was put back from a backup has the same instance, and may have gone on in another way.
	if last := one.index.Len(); last > 0 && last <= len(t.nodes) && !bytes.Equal(t.node(last).Identity, one.identity) {
		one.index = search.NewIndex()
	}
	missing := numbersBetween(one.index.Len()+1, len(t.nodes))
	err := t.scanUntilCancelled(ctx, missing, func(entry condense.Entry) {
		number := one.index.Len() + 1
		one.index.Add(number, entry.Message)
		one.identity = t.node(number).Identity
	})
	if err == nil {
		fn(one.index)
	}
	return err
}

func numbersBetween(first, last int) (numbers []int) {
	for number := first; number <= last; number++ {
		numbers = append(numbers, number)
	}
	return numbers
}
