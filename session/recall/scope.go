package recall

import (
	"context"
	"errors"
	"time"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

// catchUpTime bounds how long a turn spends on what the indexes of other tasks lack, which is mostly their last few messages.
const catchUpTime = 50 * time.Millisecond

// Scope is the tasks that a search covers.
type Scope struct {
	// Own is the searcher's own task, or the one that they named. It may be nil.
	Own *archive.Snapshot
	// Others says which of the other tasks are covered. Nil is none.
	Others func(archive.Summary) bool
	// IsShared says that those are shown as in shared.go. It is set for an agent.
	IsShared bool
}

// sweep is one search of a scope.
type sweep struct {
	Scope
	query search.Query
	// within narrows which of a task's nodes may be seen, and abandoned widens that to every branch.
	within    func(task *swept, number int) bool
	abandoned bool

	tasks []*swept
	// problems says why a task could not be searched, and isBehind that one was left out for want of time.
	problems []string
	isBehind bool
}

// swept is a task that was searched. It reads each text once, and opens another task only for its first.
type swept struct {
	header
	isOwn, isShared bool
	open            func() (*archive.Snapshot, error)
	snapshot        *archive.Snapshot
	texts           map[int]string
	err             error
}

// run gives the hits, each of which is of the task at its History in tasks.
func (w *sweep) run(ctx context.Context, x Indexes) ([]search.Hit, error) {
	s := search.New(w.query)
	var buffer []byte
	if w.Own != nil {
		file := x.Folder.File(w.Own.ID())
		index, err := x.update(ctx, file, x.read(file, &buffer), w.Own)
		if err != nil {
			return nil, err
		}
		w.add(ctx, x, s, index, &swept{isOwn: true, snapshot: w.Own})
	}
	if w.Others != nil {
		if err := w.addOthers(ctx, x, s, &buffer); err != nil {
			return nil, err
		}
	}
	hits := s.Hits()
	for _, task := range w.tasks {
		if task.isOwn && task.err != nil {
			return nil, task.err
		}
		w.problems = withProblem(w.problems, x.Folder.File(task.Summary.TaskID), task.err)
	}
	return hits, ctx.Err()
}

func (w *sweep) addOthers(ctx context.Context, x Indexes, s *search.Search, buffer *[]byte) error {
	patience := patiently
	if w.query.Unasked {
		patience = briefly
	}
	isWanted := func(task archive.Summary) bool { return (w.Own == nil || task.TaskID != w.Own.ID()) && w.Others(task) }
	tasks, problems, err := x.list(isWanted, patience)
	w.problems = problems
	indexing := ctx
	if w.query.Unasked {
		var stop context.CancelFunc
		indexing, stop = context.WithTimeout(ctx, catchUpTime)
		defer stop()
	}
	for _, task := range tasks {
		index, failure := x.current(indexing, task, patience, buffer)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(failure, context.DeadlineExceeded):
			w.isBehind = true
		case failure != nil:
			w.problems = withProblem(w.problems, task.file, failure)
		case isWanted(index.Summary):
			w.add(ctx, x, s, index, &swept{isShared: w.IsShared, open: func() (*archive.Snapshot, error) { return task.file.Look(patience) }})
		}
	}
	return err
}

func (w *sweep) add(ctx context.Context, x Indexes, s *search.Search, index *taskIndex, task *swept) {
	task.header, w.tasks = index.header, append(w.tasks, task)
	within := func(number int) bool {
		// Only its own task shares a message, as that may have been deleted or kept out, or be another project's.
		isHandedOn := task.isShared && isInRuns(task.Inherited, number)
		return (w.abandoned || !task.isAbandoned(number)) && !isHandedOn && w.within(task, number)
	}
	history := search.History{
		Index: index.messages, Within: within, IsOther: task.isShared, Group: task.Summary.Project,
		Read: func(number int) (string, time.Time, bool) { return task.message(ctx, number) },
		// The copy that still counts stands for the others.
		Superseded: task.isAbandoned,
		Outdated:   func() { _ = x.Remove(task.Summary.TaskID) }, // if it stays, its wrong hits are left out again
	}
	if history.Group == "" {
		history.Group = task.Summary.TaskID
	}
	if len(task.Covers) > 0 {
		history.Covers = task.Covers
		history.Chapters = &search.History{
			Index: index.chapters, IsOther: task.isShared, Group: history.Group, Read: task.chapter, Outdated: history.Outdated,
			Within: func(number int) bool { return within(task.Covers[number-1][0]) && within(task.Covers[number-1][1]) },
		}
	}
	s.Add(history)
}

// isOpen reports whether the task can be read, and is still the one that was indexed.
func (t *swept) isOpen() bool {
	if t.snapshot == nil && t.err == nil {
		t.snapshot, t.err = t.open()
	}
	return t.err == nil && t.snapshot.Progress().Edition == t.Edition
}

func (t *swept) message(ctx context.Context, number int) (text string, date time.Time, ok bool) {
	if !t.isOpen() || number > t.snapshot.NodeCount() {
		return "", date, false
	}
	if t.texts == nil {
		t.texts = map[int]string{}
	}
	if _, isRead := t.texts[number]; !isRead {
		t.err = t.snapshot.Scan(ctx, []int{number}, func(entry condense.Entry) { t.texts[number] = entry.Plain() })
	}
	return t.texts[number], t.snapshot.DateOf(number), t.err == nil
}

func (t *swept) chapter(number int) (text string, date time.Time, ok bool) {
	if !t.isOpen() || number > len(t.snapshot.Chapters()) {
		return "", date, false
	}
	chapter := t.snapshot.Chapters()[number-1]
	return searchedText(chapter), t.snapshot.DateOf(chapter.Last), true
}

// handleOf names a place as the reader of one of the tasks would: with its task, if that is another.
func (w *sweep) handleOf(place search.Place, from *swept) string {
	handle := archive.Handle(place.Number)
	if place.IsChapter {
		handle = archive.ChapterHandle(place.Number)
	}
	if task := w.tasks[place.History]; task != from {
		return task.Summary.TaskID + "/" + handle
	}
	return handle
}
