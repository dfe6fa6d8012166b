package session

import (
	"time"

	"condenser/session/archive"
)

// Watch announces what other processes do to the data folder, until Close.
func (m *Manager) Watch() {
	w := watcher{m, time.Now()}
	m.background.Go("the watcher", func() { m.folder.Watch(m.background, w.began, w) })
}

// watcher is the folder's archive.Observer. It waits for no task.
type watcher struct {
	m     *Manager
	began time.Time
}

// tryLock returns the task with its lock held, or nil if it is busy.
func (m *Manager) tryLock(taskID string) *task {
	t := m.task(taskID)
	if !t.TryLock() {
		return nil
	}
	if t.dropped {
		t.Unlock()
		return nil
	}
	return t
}

func (w watcher) Deleted(taskID string) bool {
	t := w.m.tryLock(taskID)
	if t == nil {
		return false
	}
	defer t.Unlock()
	if !w.m.folder.File(taskID).Exists() && !t.announcer.isDeleted {
		t.forgetDeleted()
		_ = w.m.unindex(taskID) // the next sweep tries again
	}
	return true
}

func (w watcher) Changed(taskID string, seen, stored archive.Progress) bool {
	t := w.m.tryLock(taskID)
	if t == nil {
		return false
	}
	defer t.Unlock()
	heard := &t.announcer.heard
	if *heard == (archive.Progress{}) && seen.Instance == stored.Instance {
		*heard = seen
	}
	if *heard == stored {
		return true
	}
	if s, err := t.file.Read(); err == nil && *heard != s.Progress() {
		t.summaries.DropIfVoid(s)
		t.announcer.changedElsewhere(t.view(s), w.began)
	}
	return true
}
