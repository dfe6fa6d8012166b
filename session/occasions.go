package session

import (
	"math"
	"sync"
	"time"
)

// occasions keeps a process from doing or saying a thing too often.
type occasions struct {
	mu   sync.Mutex
	last map[string]time.Time
}

func (o *occasions) due(name string, interval time.Duration) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if last, seen := o.last[name]; seen && time.Since(last) < interval {
		return false
	}
	if o.last == nil {
		o.last = map[string]time.Time{}
	}
	o.last[name] = time.Now()
	return true
}

func (o *occasions) first(name string) bool { return o.due(name, math.MaxInt64) }
