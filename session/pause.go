package session

import (
	"time"

	"condenser/session/economy"
)

// This file has a summary ready for the moment at which economy will condense.

// summaryPays reports whether economy will want a summary at the human's next turn.
func (t *task) summaryPays(p policy) bool {
	if !p.settings.Economy || t.cacheIsCold(p.settings) {
		return false
	}
	next := t.moment(p)
	next.HumanTurn, next.Cold = true, t.pauseIsLong(p)
	if next.Cold {
		next.SummaryPrices = economy.Staked(next.SummaryPrices)
	}
	return next.Pays()
}

// untilLongPause is the time left until the cache is about to expire, which is when a summary must start to be ready for that.
func (t *task) untilLongPause(p policy) time.Duration {
	const summaryTime = time.Minute
	lifetime, _ := t.cacheLifetime(p.settings)
	return time.Until(t.cacheUsedAt().Add(lifetime - min(summaryTime, lifetime/2)))
}

func (t *task) pauseIsLong(p policy) bool {
	return !t.cacheUsedAt().IsZero() && t.untilLongPause(p) <= 0
}

// watchForPause has the summary written while the human is away. It ends with the process, whose agent will not be back.
func (t *task) watchForPause(p policy) {
	if !p.auto || !p.settings.Economy || t.watchingPause || t.summarizer().connect == nil {
		return
	}
	t.watchingPause = true
	wait := t.untilLongPause(p)
	t.m.running.Go(func() {
		for wait > 0 {
			select {
			case <-t.m.background.Done():
				return
			case <-time.After(wait):
				wait = t.checkPause()
			}
		}
	})
}

// checkPause returns how much longer to wait, or else starts the summary.
func (t *task) checkPause() (wait time.Duration) {
	// Locking through the manager lets the task go cold again.
	t = t.m.lock(t.id)
	defer t.mu.Unlock()
	if t.refresh() == nil {
		wait = t.untilLongPause(t.policy())
		if wait <= 0 {
			t.summarizeAhead(0)
		}
	}
	t.watchingPause = wait > 0
	return wait
}
