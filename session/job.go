package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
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
	// life ends when the job is stopped, and done is closed once its end is on record.
	life   context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

// startJob has the first length messages summarized, unless another process got there first.
func (t *task) startJob(length, budget int, focus string, manual bool) error {
	s := t.summarizer()
	work, err := t.summaryInput(length, focus)
	if err != nil {
		return err
	}
	work.Focus, work.Prompt = focus, s.settings.Prompt
	work.MaxTokens, work.CompressTools = condense.NarrativeRoom(budget), t.m.Settings().CompressTools
	j := &job{basis: basis{t.head.Active, t.tipAt(length), focus}, manual: manual, done: make(chan struct{})}
	j.life, j.cancel = context.WithCancelCause(t.m.background)
	err = t.write(func(*store.Tx) error {
		d := t.draft()
		alreadyWritten := d != nil && d.Failure == "" && d.Basis.Focus == focus
		if alreadyWritten || t.lease() != nil || !t.valid(j.basis) {
			return errUnchanged
		}
		t.job, t.head.Draft = j, nil
		t.head.Lease = &lease{Owner: t.m.owner, Expires: time.Now().Add(leaseTerm), Basis: j.basis, Host: hostname(), Process: os.Getpid()}
		return nil
	})
	if err != nil || t.job != j {
		t.job = nil
		j.cancel(nil)
		return err
	}
	slog.Debug("summary started", "task", t.id, "messages", len(work.Messages), "tokens", t.tokens(), "manual", manual)
	t.m.spawn("a summary's lease", func() { t.keepLease(j) })
	t.m.spawn("a summary job", func() { t.runJob(j, s, work, length) })
	return nil
}

// runJob holds no lock while the model writes.
func (t *task) runJob(j *job, s summarizer, work summary.Job, length int) {
	began, timeout := time.Now(), seconds(s.settings.TimeoutSeconds)
	tooSlow := fmt.Errorf("%s did not answer within %s: raise summarizer.timeoutSeconds, or choose a faster model", s.name(), timeout)
	limited, stop := context.WithTimeoutCause(j.life, timeout, tooSlow)
	defer stop()

	outcome := draft{Narrative: storedNarrative{Length: length}, Basis: j.basis, Summarizer: s.name()}
	var spent summary.Spend
	var failure error
	bug := recovering("the summarizer", func() { outcome.Narrative.Text, spent, failure = summary.Write(limited, s.open(), work) })
	outcome.Duration = time.Since(began).Milliseconds()
	t.finishJob(j, outcome, spent, cmp.Or(bug, context.Cause(limited), failure))
}

// summaryInput gathers what the last narrative leaves to tell of the first length messages.
func (t *task) summaryInput(length int, focus string) (summary.Job, error) {
	from := t.summaryStart(length, focus)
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
		t.renewLease(j)
	}
}

func (t *task) renewLease(j *job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.write(func(*store.Tx) error {
		if t.job != j || !t.holdsLease() {
			j.cancel(errVoid)
			return errUnchanged
		}
		t.head.Lease.Expires = time.Now().Add(leaseTerm)
		return nil
	})
	if errors.Is(err, ErrNotFound) {
		j.cancel(errVoid)
	}
}

// finishJob records what the job spent whatever its end, and its outcome if that is still wanted.
func (t *task) finishJob(j *job, outcome draft, spent summary.Spend, failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer close(j.done)
	defer j.cancel(nil)
	t.job = nil
	shuttingDown := t.m.background.Err() != nil && failure != nil
	dropped := errors.Is(failure, errVoid) || shuttingDown
	failed := failure != nil && !dropped && !errors.Is(failure, errCancelled)
	if failure != nil {
		outcome.Narrative, outcome.Failure = storedNarrative{}, condense.Redact(failure.Error())
	}
	err := t.write(func(*store.Tx) error {
		t.head.Unbilled = t.head.Unbilled.plus(spent)
		if failed {
			t.head.Failures++
		}
		if !t.holdsLease() {
			return nil
		}
		t.head.Lease = nil
		if !dropped && t.valid(j.basis) {
			t.head.Draft = &outcome
		}
		return nil
	})
	slog.Debug("summary ended", "task", t.id, "state", t.summaryState(), "dropped", dropped, "calls", spent.Calls, "ms", outcome.Duration)
	if err != nil && !errors.Is(err, ErrNotFound) {
		t.m.listen(Failed{Notice: t.notice("The summary could not be stored: %v.", err)})
	} else if failed {
		t.m.listen(Failed{Notice: t.notice("No model summary: %s. The builtin summarizer takes over.", outcome.Failure)})
	}
}

// endJobIfVoid stops a job whose summary could no longer be used.
func (t *task) endJobIfVoid() {
	if t.job != nil && !t.valid(t.job.basis) {
		t.job.cancel(errVoid)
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
	return cmp.Or(t.refresh(), err)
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
