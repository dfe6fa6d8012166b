package summary

import (
	"cmp"
	"sync"
	"time"

	"condenser/internal/background"
)

const (
	mostInFlight = 4
	// stagger is how long a call is out before the next piece starts beside it.
	// An endpoint that is dead or refuses often says so sooner, and is then tried for one piece only.
	stagger = 150 * time.Millisecond
)

// crew writes a few pieces at a time, started in order. One goroutine drives it.
type crew struct {
	// width is how many may be under way now.
	width   func() int
	running int
	ended   chan error
	// failure is the first. No piece starts after it.
	failure error
}

func newCrew(width func() int) *crew { return &crew{width: width, ended: make(chan error)} }

// isReady waits until another piece may start, and is false if none may any more.
func (c *crew) isReady() bool {
	for c.running >= c.width() {
		c.end(<-c.ended)
	}
	return c.failure == nil
}

// start runs a piece. It returns when the piece has ended or has called isSlow, or when any has failed.
func (c *crew) start(piece func(isSlow func()) error) {
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	c.running++
	go func() {
		var err error
		bug := background.Recovering("the summarizer", func() { err = piece(release) })
		if err = cmp.Or(bug, err); err == nil {
			release()
		}
		c.ended <- err
	}()
	for c.failure == nil {
		select {
		case <-released:
			return
		case err := <-c.ended:
			c.end(err)
		}
	}
}

func (c *crew) end(err error) {
	c.running--
	c.failure = cmp.Or(c.failure, err)
}

// wait lets the pieces under way end, as they are paid for, and returns the first failure.
func (c *crew) wait() error {
	for c.running > 0 {
		c.end(<-c.ended)
	}
	return c.failure
}
