package recall

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/archive"
	"condenser/session/recall/search"
)

// How long another task's locked file is waited for.
const (
	briefly   = 60 * time.Millisecond
	patiently = 10 * time.Second
)

// listers is how many files are looked at side by side.
const listers = 4

// Indexes are the search indexes of a data folder's tasks. They are only a cache: each is checked against its task's file
// before it is used, and what it lacks is added then. Any number of goroutines and processes may use them at once.
type Indexes struct{ Folder archive.Folder }

// stampOf is a file's stamp, if it holds just what a snapshot does.
func stampOf(file archive.File, s *archive.Snapshot) string {
	stamp := file.Stamp()
	if _, progress, err := file.Peek(briefly); err != nil || progress != s.Progress() {
		return ""
	}
	return stamp
}

// update returns an index that has all of a snapshot's nodes, and perhaps later ones. If it is cancelled, it keeps what it has done.
func (x Indexes) update(ctx context.Context, file archive.File, stored *taskIndex, s *archive.Snapshot) (*taskIndex, error) {
	stamp := stampOf(file, s)
	if stamp != "" && stamp == stored.Stamp {
		return stored, nil
	}
	if stored.HasLastReply {
		stored.messages = stored.messages.WithoutLast()
	}
	// A file that was put back from a backup has the same edition, and may have gone on in another way.
	last := stored.messages.Len()
	isAhead := last > s.NodeCount() || stored.chapters.Len() > len(s.Chapters())
	if stored.Edition != s.Progress().Edition || isAhead || (last > 0 && !bytes.Equal(s.Node(last).Identity, stored.Last)) {
		stored = emptyIndex()
	}
	index, err := stored.extended(ctx, s)
	if err == nil {
		index.Stamp = stamp
	}
	if stamp != "" && (err == nil || ctx.Err() != nil) {
		x.keep(file, index, stamp)
	}
	return index, err
}

// keep stores an index that was made while its task's file had a stamp. A search doesn't need that to succeed.
func (x Indexes) keep(file archive.File, index *taskIndex, stamp string) {
	if err := x.write(file, index); err != nil {
		slog.Debug("the search index is not stored", "task", index.Summary.TaskID, "cause", err)
	}
	if file.Stamp() == stamp {
		return
	}
	// Whoever has deleted the task or erased a message meanwhile may have removed the index before it was written.
	if _, progress, err := file.Peek(briefly); err != nil || progress.Edition != index.Edition {
		_ = x.Remove(index.Summary.TaskID) // it has just been written there
	}
}

// extended adds what an index lacks of a snapshot. After an error it returns as much as it could add.
func (index *taskIndex) extended(ctx context.Context, s *archive.Snapshot) (*taskIndex, error) {
	next := &taskIndex{header{Version: search.Version, Summary: s.Summary(), Edition: s.Progress().Edition}, index.messages, index.chapters}
	var err error
	if missing := archive.NumbersBetween(index.messages.Len()+1, s.NodeCount()); missing != nil {
		builder := index.messages.Extend()
		err = s.Scan(ctx, missing, func(entry condense.Entry) {
			// One message is added in any case, so that short turns of work come to an end.
			if ctx.Err() == nil || entry.Handle == archive.Handle(missing[0]) {
				builder.Add(entry.Message)
			}
		})
		next.messages = builder.Index()
	}
	if last := next.messages.Len(); last > 0 {
		next.Last = s.Node(last).Identity
	}
	if reply := s.LastReply(); reply.Message != nil && next.messages.Len() == s.NodeCount() {
		builder := next.messages.Extend()
		builder.Add(reply.Message)
		next.messages, next.HasLastReply = builder.Index(), true
	}
	builder := index.chapters.Extend()
	for at, chapter := range s.Chapters() {
		next.Covers = append(next.Covers, [2]int{chapter.First, chapter.Last})
		if at >= index.chapters.Len() {
			builder.Add(&chat.Message{Parts: []chat.Part{{Author: chat.Model, Text: searchedText(chapter)}}})
		}
	}
	next.chapters = builder.Index()
	for _, handover := range s.Handovers() {
		next.Inherited = append(next.Inherited, [2]int{handover.First, handover.Last})
	}
	first := 1
	for _, number := range append(slices.Clip(s.Past()), s.NodeCount()+1) {
		if number > first {
			next.Abandoned = append(next.Abandoned, [2]int{first, number - 1})
		}
		first = number + 1
	}
	return next, err
}

// listed is a task as it is now, with its file's stamp and the header of its index.
type listed struct {
	archive.Summary
	file   archive.File
	stamp  string
	stored header
}

// isIndexed reports whether the index has all of the task.
func (l listed) isIndexed() bool { return l.stamp != "" && l.stamp == l.stored.Stamp }

// look describes a task by its index's header. It opens the task's file only if it has changed since it was indexed.
func (x Indexes) look(file archive.File, patience time.Duration, buffer *[]byte) (task listed, err error) {
	stored, stamp := x.readHeader(file, buffer), file.Stamp()
	if task = (listed{stored.Summary, file, stamp, stored}); !task.isIndexed() {
		task.Summary, _, err = file.Peek(patience)
	}
	return task, err
}

// list finds the tasks that are wanted, the newest first.
func (x Indexes) list(isWanted func(archive.Summary) bool, patience time.Duration) (tasks []listed, problems []string, err error) {
	files, err := x.Sweep()
	all, failures := make([]listed, len(files)), make([]error, len(files))
	var workers sync.WaitGroup
	for first := range listers {
		workers.Go(func() {
			var buffer []byte
			for at := first; at < len(files); at += listers {
				all[at], failures[at] = x.look(files[at], patience, &buffer)
			}
		})
	}
	workers.Wait()
	for at, task := range all {
		file, failure := files[at], failures[at]
		if problems = withProblem(problems, file, failure); failure == nil && isWanted(task.Summary) {
			tasks = append(tasks, task)
		}
	}
	slices.SortStableFunc(tasks, func(a, b listed) int { return b.Date().Compare(a.Date()) })
	return tasks, problems, err
}

func withProblem(problems []string, file archive.File, err error) []string {
	switch {
	case err == nil || errors.Is(err, archive.ErrNotFound):
		return problems
	case errors.Is(err, archive.ErrDamaged):
		err = fmt.Errorf("%s is %w: `condenser tasks` sets it aside", file.Path(), err)
	}
	return append(problems, err.Error())
}

// Tasks lists the tasks that are wanted, the newest first. It leaves out any that can't be read at once.
func (x Indexes) Tasks(isWanted func(archive.Summary) bool) (tasks []archive.Summary, err error) {
	found, _, err := x.list(isWanted, briefly)
	for _, task := range found {
		tasks = append(tasks, task.Summary)
	}
	return tasks, err
}

// HasTasks reports whether any task belongs to a project. It is quick if one does.
func (x Indexes) HasTasks(project string) bool {
	files, _ := x.Folder.Files()
	var buffer []byte
	return slices.ContainsFunc(files, func(file archive.File) bool {
		task, err := x.look(file, briefly, &buffer)
		return err == nil && task.Project == project
	})
}

// current returns the whole index of a listed task. It points into the buffer.
func (x Indexes) current(ctx context.Context, task listed, patience time.Duration, buffer *[]byte) (*taskIndex, error) {
	stored := x.read(task.file, task.stored, buffer)
	if stored.Stamp != "" && stored.Stamp == task.stamp {
		return stored, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s, err := task.file.Look(patience)
	if err != nil {
		return nil, err
	}
	return x.update(ctx, task.file, stored, s)
}
