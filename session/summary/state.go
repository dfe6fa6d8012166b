package summary

import (
	"os"
	"time"

	"condenser/internal/process"
	"condenser/session/archive"
)

// State is where a task's model summary stands. It follows from the stored lease and draft, and this process's job.
//
//	None → Writing or Elsewhere → Ready, Late or Failed → None, at the condensation that uses it
//	Writing → Ending → None, when a rewind, an undo or a setting makes it void
type State string

const (
	None State = "none"
	// Writing has a job of this process running, and Elsewhere one of another.
	Writing   State = "writing"
	Elsewhere State = "elsewhere"
	// Ending has a job that was stopped, and has yet to record what it spent.
	Ending State = "ending"
	// Ready has a narrative that waits for the next condensation.
	Ready State = "ready"
	// Late has a narrative for which the builtin stands in. The next request swaps it in.
	Late State = "late"
	// Failed keeps the same input from being tried again unasked.
	Failed State = "failed"
)

// UnderWay reports whether there is a job to wait for.
func (s State) UnderWay() bool { return s == Writing || s == Elsewhere || s == Ending }

// State is that of the task in a snapshot.
func (r *Runner) State(s *archive.Snapshot) State {
	switch draft := Draft(s); {
	case r.job != nil && r.job.life.Err() != nil:
		return Ending
	case r.job != nil:
		return Writing
	case r.Lease(s) != nil:
		return Elsewhere
	case draft == nil:
		return None
	case draft.Failure != "":
		return Failed
	case draft.Basis.Condensation != s.ActiveNumber():
		return Late
	}
	return Ready
}

// stillHolds reports whether a summary made on that basis can be used.
// The builtin's condensations since then don't matter: they leave the last narrative as it was.
func stillHolds(s *archive.Snapshot, basis archive.Basis) bool {
	number := s.ActiveNumber()
	for number != basis.Condensation && number != 0 && s.Condensation(number).Method == archive.MethodBuiltin {
		number = s.Condensation(number).Previous
	}
	return number == basis.Condensation && s.Holds(basis.Covers)
}

// Draft returns a finished job's outcome, if it still applies. A failure lasts until the next condensation.
func Draft(s *archive.Snapshot) *archive.Draft {
	draft := s.Job().Draft
	if draft == nil || !stillHolds(s, draft.Basis) || (draft.Failure != "" && draft.Basis.Condensation != s.ActiveNumber()) {
		return nil
	}
	return draft
}

// Lease returns the lease of a job that is running, here or elsewhere.
func (r *Runner) Lease(s *archive.Snapshot) *archive.Lease {
	switch lease := s.Job().Lease; {
	case lease == nil:
	case lease.Owner == r.owner && r.job != nil:
		return lease
	case lease.Owner != r.owner && time.Now().Before(lease.Expires) && stillHolds(s, lease.Basis) && !isOrphaned(lease):
		return lease
	}
	return nil
}

func hostname() string {
	name, _ := os.Hostname()
	return name
}

// isOrphaned reports whether a lease's owner is known to have died.
func isOrphaned(lease *archive.Lease) bool {
	return lease.Host == hostname() && process.HasEnded(lease.Process)
}
