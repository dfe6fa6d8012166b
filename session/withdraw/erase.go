package withdraw

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"condenser/internal/slow"
	"condenser/session/archive"
)

// erasure is one message on its way out of the data folder.
type erasure struct {
	Result
	Editor
	trace archive.Trace
	// found holds what each task has of it, and projects the roots of those that have a copy.
	found    map[string]archive.Holders
	projects []string
}

// Erase takes a message out of the data folder for good: out of its task, and out of every other that holds a copy.
// After a failure or a kill it can be run again.
func (e Editor) Erase(ctx context.Context, taskID, handle string) (Result, error) {
	x, err := e.newErasure(taskID, handle)
	if err != nil {
		return Result{}, err
	}
	slow.Begin(ctx)
	listing, err := e.Folder.List()
	var others []string
	for _, listed := range listing.Tasks {
		if listed.TaskID != taskID {
			others = append(others, listed.TaskID)
		}
	}
	if err == nil {
		err = x.run(ctx, taskID, others)
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s is not erased everywhere yet (%w): erase it again", handle, err)
	}
	x.Message = x.word(listing.Problems)
	return x.Result, nil
}

func (e Editor) newErasure(taskID, handle string) (*erasure, error) {
	s, err := e.Tasks.Snapshot(taskID)
	if err != nil {
		return nil, err
	}
	trace, err := s.TraceOf(handle)
	return &erasure{Editor: e, trace: trace, found: map[string]archive.Holders{}}, err
}

// run erases from the message's own task last, as that is what the copies are found by if it has to be run again.
func (x *erasure) run(ctx context.Context, own string, others []string) error {
	if err := x.Folder.Mark(x.trace); err != nil {
		return err
	}
	for _, taskID := range slices.Concat([]string{own}, others) {
		if err := x.inTask(ctx, taskID, x.search); err != nil {
			return err
		}
	}
	x.Erased = x.trace.Places
	for _, root := range slices.Compact(slices.Sorted(slices.Values(x.projects))) {
		pins, err := x.Folder.EraseFromProject(root, &x.trace)
		if x.Erased = slices.Concat(x.Erased, pins); err != nil {
			return err
		}
	}
	for _, taskID := range slices.Concat(others, []string{own}) {
		if found := x.found[taskID]; found.Copies == nil && !found.WasTold {
			continue
		}
		if err := x.inTask(ctx, taskID, x.erase); err != nil {
			return err
		}
	}
	return nil
}

// inTask reads a task with no lock, and keeps it in no cache. One that has been deleted meanwhile is passed over.
func (x *erasure) inTask(ctx context.Context, taskID string, fn func(context.Context, *archive.Snapshot) error) error {
	s, err := x.Folder.Task(taskID).Read()
	if err == nil {
		err = fn(ctx, s)
	}
	if err != nil && !errors.Is(err, archive.ErrNotFound) {
		return fmt.Errorf("task %q: %w", taskID, err)
	}
	return nil
}

func (x *erasure) search(ctx context.Context, s *archive.Snapshot) error {
	found, err := s.FindTrace(ctx, x.trace, archive.Holders{})
	x.found[s.ID()] = found
	for _, handle := range archive.Handles(found.Copies) {
		x.trace.Places, x.projects = append(x.trace.Places, s.ID()+"/"+handle), append(x.projects, s.Summary().Project)
	}
	for _, handle := range slices.Concat(archive.Handles(found.Quotes), s.NotesQuoting(x.trace)) {
		x.QuotedIn = append(x.QuotedIn, s.ID()+"/"+handle)
	}
	return err
}

func (x *erasure) erase(ctx context.Context, s *archive.Snapshot) error {
	found := x.found[s.ID()]
	if found.Copies == nil && !s.WasToldOf(x.trace) {
		return nil
	}
	after, isDue, err := x.Tasks.Withdraw(ctx, s.ID(), always(func(c *archive.Change) error { return c.Erase(x.trace, found) }))
	if err == nil {
		x.Message, x.Status = after.WhenWithdrawn(isDue), after.Status()
	}
	return errors.Join(err, x.Indexer.Unindex(s.ID()))
}

// word takes the Message to say when the model's context follows. unread names the files that could not be searched.
func (x *erasure) word(unread []string) string {
	lines := []string{fmt.Sprintf("Erased %s for good, with what Condenser had written from it. %s", strings.Join(x.Erased, ", "), x.Message)}
	if x.QuotedIn != nil {
		const mostNamed = 20
		named := strings.Join(x.QuotedIn[:min(len(x.QuotedIn), mostNamed)], ", ")
		if more := len(x.QuotedIn) - mostNamed; more > 0 {
			named += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, "Words or pictures of it also stand in "+named+": if those are secret, erase these messages and unpin these notes too.")
	}
	for _, path := range x.Folder.RecordsQuoting(x.trace) {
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

// EraseMarked erases from a restored task what has been erased since its export was made, and returns the handles.
func (e Editor) EraseMarked(ctx context.Context, taskID string) ([]string, error) {
	s, err := e.Tasks.Snapshot(taskID)
	if err != nil {
		return nil, err
	}
	numbers, err := e.Folder.Marked(ctx, s)
	for _, handle := range archive.Handles(numbers) {
		x, failure := e.newErasure(taskID, handle)
		if failure == nil {
			failure = x.run(ctx, taskID, nil)
		}
		err = errors.Join(err, failure)
	}
	return archive.Handles(numbers), err
}
