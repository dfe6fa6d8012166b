package gateway

import (
	"fmt"
	"sync"
	"time"
)

// An agent repeats a request's trouble every turn; the user hears of each kind this often.
const noticeInterval = 10 * time.Minute

type notices struct {
	deliver func(message string)

	mu   sync.Mutex
	told map[string]time.Time
}

// tell takes the format as the kind of trouble.
func (n *notices) tell(format string, args ...any) {
	n.mu.Lock()
	due := time.Since(n.told[format]) > noticeInterval
	if due {
		n.told[format] = time.Now()
	}
	n.mu.Unlock()
	if due {
		n.deliver(fmt.Sprintf(format, args...))
	}
}
