package gateway

import (
	"fmt"
	"sync"
	"time"
)

// noticeInterval is the least time between two notices of one kind. The same problem tends to recur on every turn.
const noticeInterval = 10 * time.Minute

// notices sends rate-limited messages to the user.
type notices struct {
	deliver func(message string)

	mu       sync.Mutex
	lastSent map[string]time.Time
}

// tell sends a message, unless one with the same format string was sent within noticeInterval.
func (n *notices) tell(format string, args ...any) {
	n.mu.Lock()
	due := time.Since(n.lastSent[format]) > noticeInterval
	if due {
		n.lastSent[format] = time.Now()
	}
	n.mu.Unlock()
	if due {
		n.deliver(fmt.Sprintf(format, args...))
	}
}
