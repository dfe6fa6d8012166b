package session

import (
	"time"

	"condenser/session/archive"
	"condenser/session/events"
)

// This file follows what changes outside this process: other processes' writes, and the settings.

// Watch announces what other processes do to the data folder, until Close.
func (m *Manager) Watch() {
	w := watcher{m, time.Now()}
	m.Background.Go("the watcher", func() { m.Folder.Watch(m.Background, w.began, w) })
}

// watcher is the folder's archive.Observer. It waits for no task.
type watcher struct {
	m     *Manager
	began time.Time
}

func (w watcher) Deleted(taskID string) bool {
	t, isLocked := w.m.tasks.TryLock(taskID)
	if !isLocked {
		return false
	}
	defer t.Unlock()
	if !w.m.Folder.File(taskID).Exists() && !t.Events.IsDeleted {
		t.forgetDeleted()
		_ = w.m.Indexer.Unindex(taskID) // the next sweep tries again
	}
	return true
}

func (w watcher) Changed(taskID string, seen, stored archive.Progress) bool {
	t, isLocked := w.m.tasks.TryLock(taskID)
	if !isLocked {
		return false
	}
	defer t.Unlock()
	heard := &t.Events.Heard
	if *heard == (archive.Progress{}) && seen.Instance == stored.Instance {
		*heard = seen
	}
	if *heard == stored {
		return true
	}
	if s, err := t.File.Read(); err == nil && *heard != s.Progress() {
		t.summaries.DropIfVoid(s)
		t.Events.ChangedElsewhere(t.View(s), w.began)
	}
	return true
}

// WatchSettings follows changes to the settings' files, until Close.
func (m *Manager) WatchSettings() {
	m.Background.Go("the settings' watcher", func() { m.Sources().Watch(m.Background) })
}

// adoptSettings applies a change at once. It waits for no task that is busy.
func (m *Manager) adoptSettings() {
	for _, t := range m.tasks.Known() {
		if t.TryLock() {
			t.adoptSettings()
			t.Unlock()
			continue
		}
		m.Background.Go("a change of settings", func() {
			t.Lock()
			defer t.Unlock()
			t.adoptSettings()
		})
	}
}

// adoptSettings ends a summary by a model that is no longer chosen and, with the flag off, one that nobody asked for.
func (t *Task) adoptSettings() {
	s := t.File.Cached()
	if s == nil && t.summaries.IsRunning() {
		s, _ = t.File.Read()
	}
	if s == nil {
		return
	}
	b := t.Budget(s)
	if !b.Settings.AutoCondenseContext && !t.summaries.IsManual() {
		t.summaries.Drop()
	}
	t.summaries.DropUnlessBy(t.m.SummarizerOf(s, &b.Facts, t.own))
	t.m.listen(events.Changed{Status: t.View(s).Status()})
}
