package recall

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

// catchUpTime bounds how long a turn spends on what the indexes of other tasks lack, which is mostly their last few messages.
const catchUpTime = 50 * time.Millisecond

// scope is the tasks that a search covers.
type scope struct {
	// own is the searcher's own task, or the one that they named. It may be nil.
	own *archive.Snapshot
	// others says which of the other tasks are covered. Nil is none.
	others func(archive.Summary) bool
	// isShared says that those are shown as in shared.go. It is set for an agent.
	isShared bool
}

// searchRun is one search of a scope.
type searchRun struct {
	scope
	query search.Query
	// within narrows which of a task's nodes may be seen, and abandoned widens that to every branch.
	within    func(task *searchedTask, number int) bool
	abandoned bool

	tasks []*searchedTask
	// problems says why a task could not be searched, and isBehind that one was left out for want of time.
	problems []string
	isBehind bool
}

// searchedTask is a task that was searched. It reads each text once, and opens another task only for its first.
type searchedTask struct {
	header
	isOwn, isShared bool
	open            func() (archive.Sampler, error)
	texts           map[int]datedText
	err             error
}

type datedText struct {
	text string
	date time.Time
}

// run gives the hits, each of which is of the task at its History in tasks.
func (w *searchRun) run(ctx context.Context, x Indexes) ([]search.Hit, error) {
	s := search.New(w.query)
	var buffer []byte
	if w.own != nil {
		file := x.Folder.File(w.own.ID())
		index, err := x.update(ctx, file, x.read(file, header{}, &buffer), w.own)
		if err != nil {
			return nil, err
		}
		w.add(x, s, index, &searchedTask{isOwn: true, open: func() (archive.Sampler, error) { return w.own, nil }})
	}
	if w.others != nil {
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

func (w *searchRun) addOthers(ctx context.Context, x Indexes, s *search.Search, buffer *[]byte) error {
	patience := patiently
	if w.query.Unasked {
		patience = briefly
	}
	isWanted := func(task archive.Summary) bool { return (w.own == nil || task.TaskID != w.own.ID()) && w.others(task) }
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
			w.add(x, s, index, &searchedTask{isShared: w.isShared, open: sync.OnceValues(func() (archive.Sampler, error) { return task.file.Sample(patience) })})
		}
	}
	return err
}

func (w *searchRun) add(x Indexes, s *search.Search, index *taskIndex, task *searchedTask) {
	task.header, task.texts, w.tasks = index.header, map[int]datedText{}, append(w.tasks, task)
	within := func(number int) bool {
		// Only its own task shares a message, as that may have been deleted or kept out, or be another project's.
		isHandedOn := task.isShared && isInRuns(task.Inherited, number)
		return (w.abandoned || !task.isAbandoned(number)) && !isHandedOn && w.within(task, number)
	}
	history := search.History{
		Index: index.messages, Within: within, IsOther: task.isShared, Group: cmp.Or(task.Summary.Project, task.Summary.TaskID),
		Read: task.message,
		// The copy that still counts stands for the others.
		Superseded: task.isAbandoned,
		Outdated:   func() { _ = x.Remove(task.Summary.TaskID) }, // if it stays, its wrong hits are left out again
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

// sampler fails for a task that is no longer the one that was indexed.
func (t *searchedTask) sampler() (archive.Sampler, bool) {
	sampler, err := t.open()
	t.err = cmp.Or(t.err, err)
	return sampler, t.err == nil && sampler.Progress().Edition == t.Edition
}

func (t *searchedTask) message(number int) (text string, date time.Time, ok bool) {
	if known, isRead := t.texts[number]; isRead {
		return known.text, known.date, true
	}
	sampler, ok := t.sampler()
	if !ok {
		return "", date, false
	}
	var message *chat.Message
	if message, date, t.err = sampler.Message(number); t.err != nil {
		return "", date, false
	}
	t.texts[number] = datedText{message.Plain(), date}
	return t.texts[number].text, date, true
}

func (t *searchedTask) chapter(number int) (text string, date time.Time, ok bool) {
	sampler, ok := t.sampler()
	if !ok || number > len(sampler.Chapters()) {
		return "", date, false
	}
	chapter := sampler.Chapters()[number-1]
	_, date, ok = t.message(chapter.Last)
	return searchedText(chapter), date, ok
}

// handleOf names a place as the reader of one of the tasks would: with its task, if that is another.
func (w *searchRun) handleOf(place search.Place, from *searchedTask) string {
	handle := archive.Handle(place.Number)
	if place.IsChapter {
		handle = archive.ChapterHandle(place.Number)
	}
	if task := w.tasks[place.History]; task != from {
		return task.Summary.TaskID + "/" + handle
	}
	return handle
}
