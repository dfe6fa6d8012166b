package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/store"
	"condenser/session/summary"
)

const (
	// A lease outlives a killed process by at most leaseTerm.
	leaseTerm    = 15 * time.Second
	leaseRenewal = leaseTerm / 3
	leasePoll    = 100 * time.Millisecond
	// languageSample is how many of the human's turns tell the summarizer their language.
	languageSample = 3
	// maxSummaryInput bounds the bill for a long history that no model has summarized yet. The ledger still covers the rest.
	maxSummaryInput = 1_000_000
)

var (
	errVoid      = errors.New("the summary is no longer needed")
	errCancelled = errors.New("the summary was cancelled")
	errLate      = errors.New("the summary was not ready in time")
)

// job is a summary that this process is writing.
type job struct {
	basis  basis
	manual bool
	cancel context.CancelCauseFunc
	done   chan struct{}
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

func (t *task) valid(b basis) bool { return b.Record == t.head.Active && t.holds(b.Covers) }

// lease returns the lease of a job that is running, here or elsewhere.
func (t *task) lease() *lease {
	l := t.head.Lease
	if l == nil {
		return nil
	}
	if mine := l.Owner == t.m.owner; mine && t.job != nil || !mine && time.Now().Before(l.Expires) && t.valid(l.Basis) && !l.orphaned() {
		return l
	}
	return nil
}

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

// draft returns a finished job's outcome, if it still applies.
func (t *task) draft() *draft {
	if d := t.head.Draft; d != nil && t.valid(d.Basis) {
		return d
	}
	return nil
}

// summarizeAhead starts the background summary once the context is between the warning and the threshold.
// A failure to start is not the caller's: the condense will try again, and report it.
func (t *task) summarizeAhead(pending int) bool {
	p, tokens := t.policy(), t.tokens()+pending
	if !p.auto || t.head.Held || tokens < p.warnAt || tokens >= p.condenseAt || !p.roomForModel() ||
		t.job != nil || t.draft() != nil || t.lease() != nil || t.summarizer().connect == nil {
		return false
	}
	// Clients retry and reword their last exchange, which would void a summary that covered it.
	length, replied := t.beforeLastReply()
	if !replied || length <= max(t.layer.LastNarrative.Length, t.leading()) {
		return false
	}
	err := t.startJob(length, t.unscale(p.target-p.fixed), "", "")
	if err != nil {
		_ = t.refresh() // a failed write has emptied the cache
	}
	return t.job != nil
}

// startJob has the first length messages summarized, unless another process got there first.
// With no trigger, nobody is waiting.
func (t *task) startJob(length, budget int, focus string, trigger Trigger) error {
	s := t.summarizer()
	j := &job{basis: basis{t.head.Active, t.tipAt(length), focus}, manual: trigger == TriggerManual, done: make(chan struct{})}
	work, err := t.summaryInput(length)
	if err != nil {
		return err
	}
	work.Focus, work.Prompt, work.MaxTokens, work.CompressTools = focus, s.settings.Prompt, condense.NarrativeRoom(budget), t.m.Settings().CompressTools
	ctx, cancel := context.WithCancelCause(t.m.background)
	j.cancel = cancel
	err = t.write(func(*store.Tx) error {
		if d := t.draft(); t.lease() != nil || !t.valid(j.basis) || d != nil && d.Failure == "" && d.Basis.Focus == focus {
			return errUnchanged
		}
		t.job, t.head.Draft = j, nil
		t.head.Lease = &lease{t.m.owner, time.Now().Add(leaseTerm), j.basis, trigger != "", hostname(), os.Getpid()}
		return nil
	})
	if err != nil || t.job != j {
		t.job = nil
		cancel(nil)
		return err
	}
	t.m.running.Go(func() { t.keepLease(j) })
	t.m.running.Go(func() {
		began, timeout := time.Now(), seconds(s.settings.TimeoutSeconds)
		limited, stop := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%s did not answer within %s: raise summarizer.timeoutSeconds, or choose a faster model", s.name(), timeout))
		defer stop()
		text, spent, err := summary.Write(limited, s.open(), work)
		if limited.Err() != nil {
			err = context.Cause(limited)
		}
		t.finishJob(j, draft{Narrative: storedNarrative{text, length}, Basis: j.basis, Summarizer: s.name(), Duration: time.Since(began).Milliseconds()}, spent, err)
	})
	return nil
}

// summaryInput gathers what the last narrative leaves to tell of the first length messages.
func (t *task) summaryInput(length int) (summary.Job, error) {
	from := length
	for size := 0; from > max(t.layer.LastNarrative.Length, t.leading()) && size < maxSummaryInput; from-- {
		size += t.node(t.tipAt(from)).Size.Total()
	}
	var said []int
	for _, number := range slices.Backward(t.branch) {
		if len(said) < languageSample && t.node(number).Size.Human > 0 {
			said = slices.Insert(said, 0, number)
		}
	}
	entries, err := t.entries(slices.Concat(said, t.branch[from:length]))
	if err != nil {
		return summary.Job{}, err
	}
	work := summary.Job{Previous: t.layer.LastNarrative.Text, Messages: entries[len(said):]}
	for _, entry := range entries[:len(said)] {
		if !entry.Has(chat.Result) {
			work.Human = append(work.Human, entry.Said(chat.Human))
		}
	}
	return work, nil
}

// keepLease renews the job's lease, and ends the job if another process has made it void.
func (t *task) keepLease(j *job) {
	ticker := time.NewTicker(leaseRenewal)
	defer ticker.Stop()
	for {
		select {
		case <-j.done:
			return
		case <-ticker.C:
		}
		t.mu.Lock()
		err := t.write(func(*store.Tx) error {
			if l := t.head.Lease; t.job == j && l != nil && l.Owner == t.m.owner {
				l.Expires = time.Now().Add(leaseTerm)
				return nil
			}
			j.cancel(errVoid)
			return errUnchanged
		})
		t.mu.Unlock()
		if errors.Is(err, ErrNotFound) {
			j.cancel(errVoid)
		}
	}
}

// finishJob records what the job spent whatever its end, and its outcome if that is still wanted.
func (t *task) finishJob(j *job, outcome draft, spent summary.Spend, failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer close(j.done)
	defer j.cancel(nil)
	t.job = nil
	dropped := errors.Is(failure, errVoid) || t.m.background.Err() != nil && failure != nil
	failed := failure != nil && !dropped && !errors.Is(failure, errCancelled)
	err := t.write(func(*store.Tx) error {
		t.head.Unbilled = t.head.Unbilled.plus(spent)
		if failed {
			t.head.Failures++
		}
		if l := t.head.Lease; l == nil || l.Owner != t.m.owner {
			return nil
		}
		if t.head.Lease = nil; failure != nil {
			outcome.Narrative, outcome.Failure = storedNarrative{}, condense.Redact(failure.Error())
		}
		if !dropped && t.valid(j.basis) {
			t.head.Draft = &outcome
		}
		return nil
	})
	if err != nil && !errors.Is(err, ErrNotFound) {
		t.m.listen(Failed{Notice: t.notice("The summary could not be stored: %v.", err)})
	} else if failed {
		t.m.listen(Failed{Notice: t.notice("No model summary: %s. The builtin summarizer takes over.", condense.Redact(failure.Error()))})
	}
}

// await lets go of the task until the running job ends, or might have. It returns errLate at the deadline.
func (t *task) await(ctx context.Context, deadline <-chan time.Time) (err error) {
	var done <-chan struct{}
	var poll <-chan time.Time
	if t.job != nil {
		done = t.job.done
	} else {
		poll = time.After(leasePoll)
	}
	t.waiters++
	t.mu.Unlock()
	select {
	case <-done:
	case <-poll:
	case <-deadline:
		err = errLate
	case <-ctx.Done():
		err = ctx.Err()
	}
	t.mu.Lock()
	t.waiters--
	return errors.Join(t.refresh(), err)
}

// endJob cancels this process's job, and waits until what it spent is on record.
func (t *task) endJob(cause error) error {
	if t.job == nil {
		return nil
	}
	t.job.cancel(cause)
	return t.await(context.Background(), nil)
}

// Cancel ends a task's summary job. A request that is waiting for it goes on with the builtin.
func (m *Manager) Cancel(ctx context.Context, taskID string) (Status, error) {
	return reading(m, taskID, func(t *task) (Status, error) {
		Slow(ctx)
		if err := t.endJob(errCancelled); err != nil {
			return Status{}, err
		}
		return t.commit(func(*store.Tx) error {
			l := t.lease()
			if l == nil {
				return errUnchanged
			}
			// The process that holds the lease ends its job when it finds the lease gone.
			t.head.Lease, t.head.Draft = nil, &draft{Basis: l.Basis, Failure: errCancelled.Error()}
			return nil
		})
	})
}
