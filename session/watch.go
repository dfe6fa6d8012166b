package session

import (
	"errors"
	"time"

	"condenser/session/store"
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
	// peekPatience is how long an onlooker waits for a file's lock.
	peekPatience = 100 * time.Millisecond
)

// progress is how far a task's changes have been announced.
type progress struct {
	instance          string
	revision, records int
	warned            bool
}

func (h *head) progress() progress {
	return progress{h.Instance, h.Summary.Revision, h.Records, h.Warned}
}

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
	progress progress
}

// watcher belongs to one goroutine. It waits for no task: what is busy is looked at again.
type watcher struct {
	m               *Manager
	began, lookedAt time.Time
	folder          sighting
	files           map[store.File]watchedFile
}

// Watch announces what other processes do to the data folder, until Close.
func (m *Manager) Watch() {
	w := &watcher{m: m, began: time.Now(), files: map[store.File]watchedFile{}}
	m.running.Go(func() {
		for {
			began := time.Now()
			_ = recovering("the watcher", w.look) // logged, and the next look may do better
			select {
			case <-time.After(min(max(watchEvery, time.Since(began)*restFactor), mostRest)):
			case <-m.background.Done():
				return
			}
		}
	})
}

func (w *watcher) look() {
	changed := w.m.dir.Changed()
	if w.folder.holds(changed) && time.Since(w.lookedAt) < lookAnyway {
		return
	}
	folder := sight(changed)
	files, _, err := w.m.dir.Files()
	if err != nil {
		return
	}
	seen := make(map[store.File]watchedFile, len(files))
	for _, file := range files {
		if w.m.background.Err() != nil {
			return
		}
		seen[file] = w.lookAt(file)
		folder.settled = folder.settled && seen[file].settled
	}
	for file, last := range w.files {
		if _, exists := seen[file]; !exists && last.taskID != "" && !w.announceDeletion(last.taskID) {
			seen[file], folder.settled = last, false
		}
	}
	w.files, w.folder, w.lookedAt = seen, folder, time.Now()
}

func (w *watcher) lookAt(file store.File) watchedFile {
	last := w.files[file]
	_, changed := file.Stat()
	if last.holds(changed) {
		return last
	}
	last.sighting = sight(changed)
	var stored head
	// Damage is left for whoever uses the task, so that they hear of it.
	err := file.Peek(peekPatience, func(tx *store.Tx) { tx.Decode(store.Meta, headKey, &stored) })
	if errors.Is(err, store.ErrLocked) {
		last.settled = false
	}
	if err != nil {
		return last
	}
	last.taskID = stored.Summary.TaskID
	isOld := last.progress == progress{} && stored.Summary.UpdatedAt.Before(w.began)
	if isOld || last.progress == stored.progress() || w.catchUp(&stored, last.progress) {
		last.progress = stored.progress()
	} else {
		last.settled = false
	}
	return last
}

// tryLock returns the task with its mutex held, or nil if it is busy.
func (m *Manager) tryLock(taskID string) *task {
	t := m.task(taskID)
	if !t.mu.TryLock() {
		return nil
	}
	if t.dropped {
		t.mu.Unlock()
		return nil
	}
	return t
}

// announceDeletion reports false if the task is busy.
func (w *watcher) announceDeletion(taskID string) bool {
	t := w.m.tryLock(taskID)
	if t == nil {
		return false
	}
	defer t.mu.Unlock()
	if size, _ := t.file.Stat(); size == 0 && !t.deleted {
		t.markDeleted()
	}
	return true
}

// catchUp announces a file's changes since they were last seen. It reports false if the task is busy.
func (w *watcher) catchUp(stored *head, seen progress) bool {
	t := w.m.tryLock(stored.Summary.TaskID)
	if t == nil {
		return false
	}
	defer t.mu.Unlock()
	if t.announced == (progress{}) && seen.instance == stored.Instance {
		t.announced = seen
	}
	behind := t.announced.instance != stored.Instance || t.announced.revision < stored.Summary.Revision
	if !behind || t.refresh() != nil || t.announced == t.head.progress() {
		return true
	}
	t.endJobIfVoid()
	w.m.listen(Changed{t.status()})
	if t.head.Warned && !t.announced.warned && !t.head.Held {
		w.m.listen(t.warning(t.tokens(), true))
	}
	t.announceRemote(len(t.records), w.began)
	t.announced, t.deleted = t.head.progress(), false
	return true
}

// announceRemote tells of the first `records` condensations, as far as that is still due.
func (t *task) announceRemote(records int, since time.Time) {
	for _, r := range t.records[min(t.announced.records, records):records] {
		if r.CreatedAt.After(since) {
			t.m.listen(t.announcement(r.public(t.id), true))
		}
	}
}
