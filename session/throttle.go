package session

import (
	"math"
	"sync"
	"time"
)

// never is an interval after which nothing is done again.
const never = time.Duration(math.MaxInt64)

// throttle keeps a process from doing or saying a thing too often. mu guards last.
type throttle struct {
	mu   sync.Mutex
	last map[string]time.Time
}

// allows reports true at most once in an interval for each name.
func (t *throttle) allows(name string, interval time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if last, seen := t.last[name]; seen && time.Since(last) < interval {
		return false
	}
	if t.last == nil {
		t.last = map[string]time.Time{}
	}
	t.last[name] = time.Now()
	return true
}
