package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/session/archive"
)

// erasure is one message on its way out of the data folder.
type erasure struct {
	Withdrawal
	m     *Manager
	trace archive.Trace
	// found holds what each task has of it, and projects the roots of those that have a copy.
	found    map[string]archive.Holders
	projects []string
}

// Erase takes a message out of the data folder for good: out of its task, and out of every other that holds a copy.
// After a failure or a kill it can be run again.
func (m *Manager) Erase(ctx context.Context, taskID, handle string) (Withdrawal, error) {
	e, err := m.newErasure(taskID, handle)
	if err != nil {
		return Withdrawal{}, err
	}
	Slow(ctx)
	listing, err := m.List()
	var others []string
	for _, listed := range listing.Tasks {
		if listed.TaskID != taskID {
			others = append(others, listed.TaskID)
		}
	}
	if err == nil {
		err = e.run(ctx, taskID, others)
	}
	if err != nil {
		return Withdrawal{}, fmt.Errorf("%s is not erased everywhere yet (%w): erase it again", handle, err)
	}
	e.Message = e.word(listing.Problems)
	return e.Withdrawal, nil
}

func (m *Manager) newErasure(taskID, handle string) (*erasure, error) {
	s, err := m.Snapshot(taskID)
	if err != nil {
		return nil, err
	}
	trace, err := s.TraceOf(handle)
	return &erasure{m: m, trace: trace, found: map[string]archive.Holders{}}, err
}

// run erases from the message's own task last, as that is what the copies are found by if it has to be run again.
func (e *erasure) run(ctx context.Context, own string, others []string) error {
	if err := e.m.folder.Mark(e.trace); err != nil {
		return err
	}
	for _, taskID := range slices.Concat([]string{own}, others) {
		if err := e.inTask(ctx, taskID, e.search); err != nil {
			return err
		}
	}
	e.Erased = e.trace.Places
	for _, root := range slices.Compact(slices.Sorted(slices.Values(e.projects))) {
		pins, err := e.m.folder.EraseFromProject(root, &e.trace)
		if e.Erased = slices.Concat(e.Erased, pins); err != nil {
			return err
		}
	}
	for _, taskID := range slices.Concat(others, []string{own}) {
		if found := e.found[taskID]; found.Copies == nil && !found.WasTold {
			continue
		}
		if err := e.inTask(ctx, taskID, e.erase); err != nil {
			return err
		}
	}
	return nil
}

// inTask reads a task with no lock, and keeps it in no cache. One that has been deleted meanwhile is passed over.
func (e *erasure) inTask(ctx context.Context, taskID string, fn func(context.Context, *archive.Snapshot) error) error {
	s, err := e.m.folder.Task(taskID).Read()
	if err == nil {
		err = fn(ctx, s)
	}
	if err != nil && !errors.Is(err, archive.ErrNotFound) {
		return fmt.Errorf("task %q: %w", taskID, err)
	}
	return nil
}

func (e *erasure) search(ctx context.Context, s *archive.Snapshot) error {
	found, err := s.FindTrace(ctx, e.trace, archive.Holders{})
	e.found[s.ID()] = found
	for _, handle := range archive.Handles(found.Copies) {
		e.trace.Places, e.projects = append(e.trace.Places, s.ID()+"/"+handle), append(e.projects, s.Summary().Project)
	}
	for _, handle := range slices.Concat(archive.Handles(found.Quotes), s.NotesQuoting(e.trace)) {
		e.QuotedIn = append(e.QuotedIn, s.ID()+"/"+handle)
	}
	return err
}

func (e *erasure) erase(ctx context.Context, s *archive.Snapshot) error {
	found := e.found[s.ID()]
	if found.Copies == nil && !s.WasToldOf(e.trace) {
		return nil
	}
	done, err := with(e.m, s.ID(), func(t *task) (Withdrawal, error) {
		return t.withdraw(ctx, func(c *archive.Change) error { return c.Erase(e.trace, found) })
	})
	e.Message, e.Status = done.Message, done.Status
	return errors.Join(err, e.m.unindex(s.ID()))
}

// word takes the Message to say when the model's context follows. unread names the files that could not be searched.
func (e *erasure) word(unread []string) string {
	lines := []string{fmt.Sprintf("Erased %s for good, with what Condenser had written from it. %s", strings.Join(e.Erased, ", "), e.Message)}
	if e.QuotedIn != nil {
		const mostNamed = 20
		named := strings.Join(e.QuotedIn[:min(len(e.QuotedIn), mostNamed)], ", ")
		if more := len(e.QuotedIn) - mostNamed; more > 0 {
			named += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, "Words or pictures of it also stand in "+named+": if those are secret, erase these messages and unpin these notes too.")
	}
	for _, path := range e.m.folder.RecordsQuoting(e.trace) {
		lines = append(lines, path+" has a word of it too: delete that file if the word is secret.")
	}
	for _, problem := range unread {
		lines = append(lines, "Not searched: "+problem)
	}
	return strings.Join(append(lines,
		"A later message may still quote it: search for its words.",
		"Condenser can't erase the agent's own log and live context, what the provider was sent, or your exports and backups. If it held a secret, replace that.",
	), "\n")
}

// eraseMarked erases from a restored task what has been erased since its export was made, and returns the handles.
func (m *Manager) eraseMarked(ctx context.Context, taskID string) ([]string, error) {
	s, err := m.Snapshot(taskID)
	if err != nil {
		return nil, err
	}
	numbers, err := m.folder.Marked(ctx, s)
	for _, handle := range archive.Handles(numbers) {
		e, failure := m.newErasure(taskID, handle)
		if failure == nil {
			failure = e.run(ctx, taskID, nil)
		}
		err = errors.Join(err, failure)
	}
	return archive.Handles(numbers), err
}
