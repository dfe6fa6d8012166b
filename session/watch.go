package session

import (
	"time"

	"condenser/session/store"
)

const (
	watchEvery = 400 * time.Millisecond
	// timeGrain covers file systems whose clocks are too coarse to tell two writes apart.
	timeGrain = 2 * time.Second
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

type watched struct {
	taskID  string
	changed time.Time
	// settled says that the file was read after its time of change could last be reused.
	settled bool
}

// Watch announces what other processes do to the data folder, until Close.
func (m *Manager) Watch() {
	m.running.Go(func() {
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		began := time.Now()
		for seen := map[store.File]watched{}; ; {
			seen = m.look(seen, began)
			select {
			case <-ticker.C:
			case <-m.background.Done():
				return
			}
		}
	})
}

func (m *Manager) look(before map[store.File]watched, began time.Time) map[store.File]watched {
	files, _, err := m.dir.Files()
	if err != nil {
		return before
	}
	seen := make(map[store.File]watched, len(files))
	for _, file := range files {
		_, changed := file.Stat()
		if last, ok := before[file]; ok && last.settled && last.changed.Equal(changed) {
			seen[file] = last
			continue
		}
		// Damage is left for whoever uses the task, so that they hear of it.
		now := watched{before[file].taskID, changed, time.Since(changed) > timeGrain}
		var stored head
		if file.Peek(func(tx *store.Tx) { tx.Decode(store.Meta, headKey, &stored) }) {
			now.taskID = stored.Summary.TaskID
			m.catchUp(&stored, began)
		}
		seen[file] = now
	}
	for file, last := range before {
		if _, exists := seen[file]; !exists && last.taskID != "" {
			t := m.task(last.taskID)
			t.mu.Lock()
			if size, _ := file.Stat(); size == 0 && t.announced != (progress{}) {
				t.announced = progress{}
				m.listen(Deleted{t.id})
			}
			t.mu.Unlock()
		}
	}
	return seen
}

func (m *Manager) catchUp(stored *head, began time.Time) {
	t := m.task(stored.Summary.TaskID)
	t.mu.Lock()
	if t.announced == (progress{}) && stored.Summary.UpdatedAt.Before(began) {
		t.announced = stored.progress()
	}
	behind := t.announced.instance != stored.Instance || t.announced.revision < stored.Summary.Revision
	t.mu.Unlock()
	if !behind {
		return
	}
	t = m.lock(t.id)
	defer t.mu.Unlock()
	if t.refresh() != nil || t.announced == t.head.progress() {
		return
	}
	if t.job != nil && !t.valid(t.job.basis) {
		t.job.cancel(errVoid)
	}
	m.listen(Changed{t.status()})
	if t.head.Warned && !t.announced.warned && !t.head.Held {
		m.listen(t.warning(t.tokens(), true))
	}
	t.announceRemote(len(t.records), began)
	t.announced = t.head.progress()
}

// announceRemote tells of the first `records` condensations, as far as that is still due.
func (t *task) announceRemote(records int, since time.Time) {
	for _, r := range t.records[min(t.announced.records, records):records] {
		if r.CreatedAt.After(since) {
			t.m.listen(t.announcement(r.public(t.id), true))
		}
	}
}
