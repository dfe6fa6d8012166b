// Package warm keeps lockable values by their ids, and frees the memory of those that were used least recently.
//
// A warm value holds its caches, and a cold one only what is small. A [Set] has one lock, which guards its entries
// and its timer. Under it a value's lock is only ever tried.
package warm

import (
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	// The newest leastWarm values stay warm whatever their size, and further ones while they fit mostWarm and warmBytes.
	leastWarm = 8
	mostWarm  = 64
	warmBytes = 128 << 20
	// For is how long an unused value stays warm. That is checked every CheckEvery.
	For        = 2 * time.Minute
	CheckEvery = 15 * time.Second
	// Values beyond the newest MostKnown are dropped, once a watcher has had knownFor to see their last change.
	MostKnown = 256
	knownFor  = 10 * time.Second
)

// Value is what a Set keeps. Footprint and Cool are called with its lock held.
type Value interface {
	comparable
	sync.Locker
	TryLock() bool
	// Footprint estimates the bytes that Cool would free.
	Footprint() int
	// Cool frees the value's caches, unless it is in use. It reports whether it did.
	Cool() bool
}

// Set is safe for concurrent use.
type Set[V Value] struct {
	life   context.Context
	create func(id string) V

	mu       sync.Mutex
	entries  map[string]*entry[V]
	hasTimer bool
}

type entry[V Value] struct {
	id     string
	value  V
	usedAt time.Time
	isWarm bool
}

// NewSet returns one that creates a value at its first use, and cools idle ones until life ends.
func NewSet[V Value](life context.Context, create func(id string) V) *Set[V] {
	return &Set[V]{life: life, create: create, entries: map[string]*entry[V]{}}
}

// Get returns a value unlocked.
func (s *Set[V]) Get(id string) V {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[id]
	if e == nil {
		e = &entry[V]{id: id, value: s.create(id)}
		s.entries[id] = e
	}
	e.usedAt = time.Now()
	if !e.isWarm {
		e.isWarm = true
		s.cool()
	}
	return e.value
}

// Lock returns a value with its lock held.
func (s *Set[V]) Lock(id string) V {
	for {
		value := s.Get(id)
		if value.Lock(); s.keepLocked(id, value) {
			return value
		}
	}
}

// TryLock is Lock for a caller who can't wait.
func (s *Set[V]) TryLock(id string) (value V, isLocked bool) {
	value = s.Get(id)
	return value, value.TryLock() && s.keepLocked(id, value)
}

// keepLocked unlocks a value that was dropped from the set before its lock could be taken, and then reports false.
func (s *Set[V]) keepLocked(id string, value V) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.entries[id]; e == nil || e.value != value {
		value.Unlock()
		return false
	}
	return true
}

// Known returns the values by their ids, warm or cold.
func (s *Set[V]) Known() map[string]V {
	s.mu.Lock()
	defer s.mu.Unlock()
	values := map[string]V{}
	for id, e := range s.entries {
		values[id] = e.value
	}
	return values
}

// cool reports how many values went cold. It needs s.mu.
func (s *Set[V]) cool() (cooled int) {
	newestFirst := slices.SortedFunc(maps.Values(s.entries), func(a, b *entry[V]) int { return b.usedAt.Compare(a.usedAt) })
	bytes, unfinished := 0, len(s.entries) > MostKnown
	for rank, e := range newestFirst {
		idle := time.Since(e.usedAt)
		surplus := rank >= MostKnown && idle > knownFor
		if (e.isWarm || surplus) && e.value.TryLock() {
			bytes += e.value.Footprint()
			crowded := rank >= leastWarm && (rank >= mostWarm || bytes > warmBytes)
			if (crowded || idle > For) && e.value.Cool() {
				e.isWarm = false
				cooled++
				if surplus {
					delete(s.entries, e.id)
				}
			}
			e.value.Unlock()
		}
		unfinished = unfinished || e.isWarm
	}
	if unfinished && !s.hasTimer {
		s.hasTimer = true
		time.AfterFunc(CheckEvery, s.coolLater)
	}
	return cooled
}

func (s *Set[V]) coolLater() {
	if s.life.Err() != nil {
		return
	}
	s.mu.Lock()
	s.hasTimer = false
	hasComeToRest := s.cool() > 0 && !s.hasTimer
	s.mu.Unlock()
	if hasComeToRest {
		debug.FreeOSMemory()
	}
}
