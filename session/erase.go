package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/session/archive"
)

// Erase takes a message out of the data folder for good: out of its task, and out of every other that holds a copy.
// After a failure or a kill it can be run again.
func (m *Manager) Erase(ctx context.Context, taskID, handle string) (Withdrawal, error) {
	s, err := m.Snapshot(taskID)
	if err != nil {
		return Withdrawal{}, err
	}
	Slow(ctx)
	trace, err := s.TraceOf(handle)
	if err != nil {
		return Withdrawal{}, err
	}
	listing, err := m.List()
	if err := errors.Join(err, m.folder.Mark(trace)); err != nil {
		return Withdrawal{}, fmt.Errorf("nothing was erased: %w", err)
	}
	// The named message goes last, as it is what the copies are found by.
	var others Withdrawal
	for _, listed := range listing.Tasks {
		if listed.TaskID == taskID {
			continue
		}
		done, err := m.eraseIn(ctx, listed.TaskID, trace)
		if err != nil && !errors.Is(err, archive.ErrNotFound) {
			return Withdrawal{}, fmt.Errorf("%s is not erased yet, as task %q may hold a copy: %w", handle, listed.TaskID, err)
		}
		others.Erased, others.QuotedIn = append(others.Erased, done.Erased...), append(others.QuotedIn, done.QuotedIn...)
	}
	done, err := m.eraseIn(ctx, taskID, trace)
	done.Erased, done.QuotedIn = append(done.Erased, others.Erased...), append(done.QuotedIn, others.QuotedIn...)
	done.Message = done.wordErasure(listing.Problems)
	return done, err
}

// eraseIn searches a task with no lock held, and leaves one that has no copy as it is.
func (m *Manager) eraseIn(ctx context.Context, taskID string, trace archive.Trace) (done Withdrawal, err error) {
	s, err := m.folder.Task(taskID).Read()
	if err != nil {
		return done, err
	}
	found, err := s.FindTrace(ctx, trace, archive.Holders{})
	if err == nil && found.Copies != nil {
		done, err = with(m, taskID, func(t *task) (Withdrawal, error) {
			return t.withdraw(ctx, func(c *archive.Change) (err error) {
				found, err = c.Erase(trace, found)
				return err
			})
		})
		err = errors.Join(err, m.unindex(taskID))
	}
	for _, handle := range archive.Handles(found.Copies) {
		done.Erased = append(done.Erased, taskID+"/"+handle)
	}
	for _, handle := range slices.Concat(archive.Handles(found.Quotes), s.NotesQuoting(trace)) {
		done.QuotedIn = append(done.QuotedIn, taskID+"/"+handle)
	}
	return done, err
}

// wordErasure takes the Message to say when the model's context follows. unread names the files that could not be searched.
func (w Withdrawal) wordErasure(unread []string) string {
	lines := []string{fmt.Sprintf("Erased %s for good, with what Condenser had written from it. %s", strings.Join(w.Erased, ", "), w.Message)}
	if w.QuotedIn != nil {
		lines = append(lines, "Words of it also stand in "+strings.Join(w.QuotedIn, ", ")+": erase those messages too, and unpin those notes.")
	}
	for _, problem := range unread {
		lines = append(lines, "Not searched: "+problem)
	}
	return strings.Join(append(lines,
		"A later message may still quote it: search for its words.",
		"Condenser can't erase the agent's own log and live context, what the provider was sent, or your exports and backups. If it held a secret, replace that.",
	), "\n")
}

// eraseMarked erases from a restored task what has been erased since its export was made.
func (m *Manager) eraseMarked(ctx context.Context, taskID string) (erased []string, err error) {
	s, err := m.Snapshot(taskID)
	if err != nil {
		return nil, err
	}
	numbers, err := m.folder.Marked(ctx, s)
	for _, handle := range archive.Handles(numbers) {
		trace, failure := s.TraceOf(handle)
		if failure == nil {
			_, failure = m.eraseIn(ctx, taskID, trace)
		}
		err = errors.Join(err, failure)
	}
	return archive.Handles(numbers), err
}
