// Package summary has a model write a task's narrative in the background: chapters, merges of the oldest, and Now.
//
// [Choose] says which model that is. [Write] drives it: it fits the history to the model's limits, retries within bounds,
// counts what every attempt cost, and never keeps a bad reply. A [Runner] does that as a job, under a lease in the
// task's file, so that one process at a time pays for it. It stores each chapter as it comes, and the job's outcome as a draft.
//
// A Runner reaches its task only through the [Task] interface, and the task's lock guards all its fields.
// No lock is held while the model writes.
package summary

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"condenser/condense"
	"condenser/internal/background"
	"condenser/session/archive"
)

const (
	// A lease outlives a killed process by at most leaseTerm.
	leaseTerm    = 15 * time.Second
	leaseRenewal = leaseTerm / 3
	leasePoll    = 100 * time.Millisecond
)

// The reasons for which a job is stopped.
var (
	errVoid      = errors.New("the summary is no longer needed")
	errCancelled = errors.New("the summary was cancelled")
)

// Task is what a Runner needs of its task. Update and Report need the lock.
type Task interface {
	sync.Locker
	Update(edit func(*archive.Change) error) error
	// Report tells the user of a failure that the builtin makes up for.
	Report(message string)
}

// Runner runs one task's summary jobs in this process, one at a time. Its methods need the task's lock.
type Runner struct {
	task Task
	// owner names this process in a lease.
	owner string
	group *background.Group
	job   *job
}

// NewRunner returns one whose jobs end with the group.
func NewRunner(task Task, owner string, group *background.Group) *Runner {
	return &Runner{task: task, owner: owner, group: group}
}

type job struct {
	Order
	basis archive.Basis
	// life ends when the job is stopped, and done is closed once its end is on record.
	life context.Context
	stop context.CancelCauseFunc
	done chan struct{}
}

// Start begins a job on the history in a snapshot, unless another process got there first.
func (r *Runner) Start(s *archive.Snapshot, order Order) error {
	j := &job{Order: order, basis: archive.Basis{Condensation: s.ActiveNumber(), Covers: s.TipAt(order.Length), Focus: order.Focus}, done: make(chan struct{})}
	j.life, j.stop = context.WithCancelCause(r.group)
	err := r.task.Update(func(c *archive.Change) error {
		now := c.Now()
		draft := Draft(now)
		isWritten := draft != nil && draft.Failure == "" && draft.Basis.Focus == order.Focus
		if !isWritten && r.Lease(now) == nil && stillHolds(now, j.basis) {
			r.job, c.Job().Draft, c.Job().Lease = j, nil, r.leaseFor(j)
		}
		return nil
	})
	if err != nil || r.job != j {
		r.job = nil
		j.stop(nil)
		return err
	}
	slog.Debug("summary started", "task", s.ID(), "length", order.Length, "manual", order.Manual)
	r.group.Go("a summary's lease", func() { r.keepLease(j) })
	r.group.Go("a summary job", func() { r.run(j, s) })
	return nil
}

func (r *Runner) leaseFor(j *job) *archive.Lease {
	return &archive.Lease{Owner: r.owner, Expires: time.Now().Add(leaseTerm), Basis: j.basis, Host: hostname(), Process: os.Getpid()}
}

func (r *Runner) owns(lease *archive.Lease) bool { return lease != nil && lease.Owner == r.owner }

func (r *Runner) run(j *job, s *archive.Snapshot) {
	began := time.Now()
	var outcome Outcome
	bug := background.Recovering("the summarizer", func() {
		input := Input{Order: j.Order, Narration: s.Narration(s.Layer().Opening)}
		input.Length = input.Narration.LengthTo(j.basis.Covers)
		input.Keep = func(chapter archive.Chapter, spent archive.Calls) error { return r.keep(s, chapter, spent) }
		if input.History, outcome.Failure = s.Entries(input.Narration.Past); outcome.Failure == nil {
			outcome = Write(j.life, j.Summarizer.open(), input)
		}
	})
	outcome.Failure = cmp.Or(bug, context.Cause(j.life), outcome.Failure)
	r.finish(j, outcome, time.Since(began))
}

// keep stores a chapter of the task in a snapshot, and what has been spent since the last. It is true of its messages whatever becomes of the job.
func (r *Runner) keep(of *archive.Snapshot, chapter archive.Chapter, spent archive.Calls) error {
	r.task.Lock()
	defer r.task.Unlock()
	return r.task.Update(func(c *archive.Change) error {
		// The task may have been deleted and begun again, or have lost what was held in memory, or what the user has taken out.
		now := c.Now()
		if now.Progress().Instance != of.Progress().Instance || now.Withdrawals() != of.Withdrawals() || chapter.Last > now.NodeCount() ||
			!bytes.Equal(now.Node(chapter.Last).Identity, of.Node(chapter.Last).Identity) {
			return errVoid
		}
		c.AddChapter(chapter)
		c.Job().Unbilled = c.Job().Unbilled.Plus(spent)
		return nil
	})
}

// keepLease renews the job's lease, and ends the job if another process has made it void.
func (r *Runner) keepLease(j *job) {
	for renewals := time.Tick(leaseRenewal); ; r.renewLease(j) {
		select {
		case <-j.done:
			return
		case <-renewals:
		}
	}
}

func (r *Runner) renewLease(j *job) {
	r.task.Lock()
	defer r.task.Unlock()
	err := r.task.Update(func(c *archive.Change) error {
		if r.job == j && r.owns(c.Job().Lease) {
			c.Job().Lease = r.leaseFor(j)
		} else {
			j.stop(errVoid)
		}
		return nil
	})
	if errors.Is(err, archive.ErrNotFound) {
		j.stop(errVoid)
	}
}

// finish records what the job spent whatever its end, and its outcome if that is still wanted.
func (r *Runner) finish(j *job, outcome Outcome, took time.Duration) {
	r.task.Lock()
	defer r.task.Unlock()
	defer close(j.done)
	defer j.stop(nil)
	r.job = nil
	draft := archive.Draft{Basis: j.basis, Summarizer: j.Summarizer.Name(), Duration: took.Milliseconds()}
	spent, failure := outcome.Spent, outcome.Failure
	dropped := errors.Is(failure, errVoid) || (failure != nil && r.group.Err() != nil)
	failed := failure != nil && !dropped && !errors.Is(failure, errCancelled)
	if failure != nil {
		draft.Failure = condense.Redact(failure.Error())
	}
	err := r.task.Update(func(c *archive.Change) error {
		stored := c.Job()
		stored.Unbilled = stored.Unbilled.Plus(spent)
		if failed {
			stored.Failures++
		}
		if r.owns(stored.Lease) {
			stored.Lease = nil
			if !dropped && stillHolds(c.Now(), j.basis) {
				stored.Draft = &draft
			}
		}
		slog.Debug("summary ended", "task", c.Now().ID(), "state", r.State(c.Now()), "dropped", dropped, "ms", draft.Duration)
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, archive.ErrNotFound):
		r.task.Report(fmt.Sprintf("The summary could not be stored: %v.", err))
	case failed:
		r.task.Report(fmt.Sprintf("No model summary: %s. The builtin summarizer takes over.", draft.Failure))
	case failure == nil && outcome.Flaw != nil:
		r.task.Report(fmt.Sprintf("The summary is incomplete: %v. The rest of it is used.", outcome.Flaw))
	}
}

// IsRunning reports whether this process has a job.
func (r *Runner) IsRunning() bool { return r.job != nil }

// IsManual reports whether this process has a job that the user asked for.
func (r *Runner) IsManual() bool { return r.job != nil && r.job.Manual }

// Drop stops this process's job, if there is one, as no longer needed.
func (r *Runner) Drop() {
	if r.job != nil {
		r.job.stop(errVoid)
	}
}

// DropUnlessBy stops a job that calls another model than a summarizer would, or calls it elsewhere.
func (r *Runner) DropUnlessBy(chosen Summarizer) {
	if j := r.job; j != nil && (j.Summarizer.Name() != chosen.Name() || EndpointOf(j.Summarizer.settings) != EndpointOf(chosen.settings)) {
		r.Drop()
	}
}

// DropIfVoid stops a job whose summary could no longer be used.
func (r *Runner) DropIfVoid(s *archive.Snapshot) {
	if r.job != nil && !stillHolds(s, r.job.basis) {
		r.Drop()
	}
}

// Cancel stops this process's job for the user, and waits until what it spent is on record. It lets go of the lock meanwhile.
func (r *Runner) Cancel() {
	if r.job != nil {
		r.job.stop(errCancelled)
		r.Wait(context.Background(), nil)
	}
}

// CancelElsewhere takes another process's lease away. That process ends its job when it finds the lease gone.
func (r *Runner) CancelElsewhere(c *archive.Change) {
	if lease := r.Lease(c.Now()); lease != nil {
		c.Job().Lease, c.Job().Draft = nil, &archive.Draft{Basis: lease.Basis, Failure: errCancelled.Error()}
	}
}

// WasCancelled reports whether the user stopped the job that left a draft.
func WasCancelled(draft *archive.Draft) bool { return draft.Failure == errCancelled.Error() }

// Wait lets go of the lock until the running job ends, or one elsewhere might have, or ctx does. It reports whether the deadline came first.
func (r *Runner) Wait(ctx context.Context, deadline <-chan time.Time) (isLate bool) {
	var done <-chan struct{}
	var poll <-chan time.Time
	if r.job != nil {
		done = r.job.done
	} else {
		poll = time.After(leasePoll)
	}
	r.task.Unlock()
	defer r.task.Lock()
	select {
	case <-done:
	case <-poll:
	case <-ctx.Done():
	case <-deadline:
		return true
	}
	return false
}
