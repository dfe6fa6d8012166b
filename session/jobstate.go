package session

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// summaryState is where a task's model summary stands. It follows from the file's lease and draft, and this process's job.
//
//	none → writing or elsewhere → ready, late or failed → none, at the condensation that uses it
//	writing → ending → none, when a rewind, an undo or a setting makes it void
type summaryState string

const (
	summaryNone summaryState = "none"
	// summaryWriting has a job of this process running, and summaryElsewhere one of another.
	summaryWriting   summaryState = "writing"
	summaryElsewhere summaryState = "elsewhere"
	// summaryEnding has a job that was stopped, and has yet to record what it spent.
	summaryEnding summaryState = "ending"
	// summaryReady has a narrative that waits for the next condensation.
	summaryReady summaryState = "ready"
	// summaryLate has a narrative for which the builtin stands in. The next request swaps it in.
	summaryLate summaryState = "late"
	// summaryFailed keeps the same input from being tried again unasked.
	summaryFailed summaryState = "failed"
)

func (s summaryState) underWay() bool {
	return s == summaryWriting || s == summaryElsewhere || s == summaryEnding
}

func (t *task) summaryState() summaryState {
	switch d := t.draft(); {
	case t.job != nil && t.job.life.Err() != nil:
		return summaryEnding
	case t.job != nil:
		return summaryWriting
	case t.lease() != nil:
		return summaryElsewhere
	case d == nil:
		return summaryNone
	case d.Failure != "":
		return summaryFailed
	case d.Basis.Record != t.head.Active:
		return summaryLate
	}
	return summaryReady
}

// valid reports whether a summary made on that basis can be used.
// The builtin's condensations since then don't matter: they leave the last narrative as it was.
func (t *task) valid(b basis) bool {
	number := t.head.Active
	for number != b.Record && number != 0 && t.record(number).Method == MethodBuiltin {
		number = t.record(number).Previous
	}
	return number == b.Record && t.holds(b.Covers)
}

// draft returns a finished job's outcome, if it still applies. A failure lasts until the next condensation.
func (t *task) draft() *draft {
	d := t.head.Draft
	if d == nil || !t.valid(d.Basis) {
		return nil
	}
	if d.Failure != "" && d.Basis.Record != t.head.Active {
		return nil
	}
	return d
}

// lease returns the lease of a job that is running, here or elsewhere.
func (t *task) lease() *lease {
	l := t.head.Lease
	switch {
	case l == nil:
		return nil
	case l.Owner == t.m.owner && t.job != nil:
		return l
	case l.Owner != t.m.owner && time.Now().Before(l.Expires) && t.valid(l.Basis) && !l.orphaned():
		return l
	}
	return nil
}

func (t *task) holdsLease() bool { return t.head.Lease != nil && t.head.Lease.Owner == t.m.owner }

func hostname() string {
	name, _ := os.Hostname()
	return name
}

// orphaned reports whether the lease's owner is known to have died.
func (l *lease) orphaned() bool {
	if l.Host != hostname() {
		return false
	}
	process, err := os.FindProcess(l.Process)
	if err != nil {
		return true
	}
	defer process.Release() //nolint:errcheck // nothing depends on it
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
