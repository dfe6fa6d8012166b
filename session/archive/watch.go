package archive

import (
	"context"
	"errors"
	"time"

	"condenser/internal/background"
)

const (
	watchEvery = 400 * time.Millisecond
	// Each write moves the folder's time, and only then are its files looked at. lookAnyway covers a writer that can't.
	lookAnyway = time.Minute
	// restFactor keeps looking at a large, busy folder to a small share of the time, and mostRest keeps it prompt.
	restFactor = 100
	mostRest   = 2 * time.Second
	// timeGrain covers file systems whose clocks are too coarse to tell two writes apart.
	timeGrain = 2 * time.Second
	// peekPatience is how long the watcher waits for a file's lock.
	peekPatience = 100 * time.Millisecond
)

// sighting is a file or the folder as it was last seen.
type sighting struct {
	changed time.Time
	// settled says that it was read after its time of change could last be reused.
	settled bool
}

func sight(changed time.Time) sighting { return sighting{changed, time.Since(changed) > timeGrain} }

func (s sighting) holds(changed time.Time) bool { return s.settled && s.changed.Equal(changed) }

type watchedFile struct {
	sighting
	taskID   string
	progress Progress
}

// Observer hears of changes to a folder. A method reports false if the task is busy, and is then called again later.
type Observer interface {
	// Changed is given how far the task had come when it was last seen, if it was, and how far now.
	Changed(taskID string, seen, now Progress) bool
	Deleted(taskID string) bool
}

// watcher belongs to one goroutine.
type watcher struct {
	watched         Folder
	observer        Observer
	began, lookedAt time.Time
	folder          sighting
	files           map[File]watchedFile
}

// Watch tells an observer of every change that any process makes from a time on, until ctx ends.
func (f Folder) Watch(ctx context.Context, since time.Time, observer Observer) {
	w := &watcher{watched: f, observer: observer, began: since}
	for {
		began := time.Now()
		_ = background.Recovering("the watcher", func() { w.look(ctx) }) // logged, and the next look may do better
		select {
		case <-time.After(min(max(watchEvery, time.Since(began)*restFactor), mostRest)):
		case <-ctx.Done():
			return
		}
	}
}

func (w *watcher) look(ctx context.Context) {
	changed := w.watched.tasks().Changed()
	if w.folder.holds(changed) && time.Since(w.lookedAt) < lookAnyway {
		return
	}
	folder := sight(changed)
	files, err := w.watched.Files()
	if err != nil {
		return
	}
	seen := make(map[File]watchedFile, len(files))
	for _, file := range files {
		if ctx.Err() != nil {
			return
		}
		seen[file] = w.lookAt(file)
		folder.settled = folder.settled && seen[file].settled
	}
	for file, last := range w.files {
		if _, exists := seen[file]; !exists && last.taskID != "" && !w.observer.Deleted(last.taskID) {
			seen[file], folder.settled = last, false
		}
	}
	w.files, w.folder, w.lookedAt = seen, folder, time.Now()
}

func (w *watcher) lookAt(file File) watchedFile {
	last := w.files[file]
	_, changed := file.Stat()
	if last.holds(changed) {
		return last
	}
	last.sighting = sight(changed)
	// Damage is left for whoever uses the task, so that they hear of it.
	summary, progress, err := file.Peek(peekPatience)
	if errors.Is(err, ErrLocked) {
		last.settled = false
	}
	if err != nil {
		return last
	}
	last.taskID = summary.TaskID
	isOld := last.progress == Progress{} && summary.UpdatedAt.Before(w.began)
	if isOld || last.progress == progress || w.observer.Changed(last.taskID, last.progress, progress) {
		last.progress = progress
	} else {
		last.settled = false
	}
	return last
}
