package session

import (
	"maps"
	"runtime/debug"
	"slices"
	"time"
)

// A warm task has its context parsed in memory. A cold one keeps only its upstream.
const (
	// The newest leastWarm tasks stay warm whatever their size, and further ones while they fit mostWarm and warmBytes.
	leastWarm = 8
	mostWarm  = 64
	warmBytes = 128 << 20
	// warmFor is how long an unused task stays warm.
	warmFor = 2 * time.Minute
	// Tasks beyond the newest mostKnown are dropped, once the watcher has had knownFor to see their last change.
	mostKnown = 256
	knownFor  = 10 * time.Second
	coolEvery = 15 * time.Second
)

// task returns this process's hold on a task, unlocked.
func (m *Manager) task(taskID string) *task {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.tasks[taskID]
	if t == nil {
		t = newTask(m, taskID)
		m.tasks[taskID] = t
	}
	t.usedAt = time.Now()
	if !t.warm {
		t.warm = true
		m.cool()
	}
	return t
}

// lock returns the task with its lock held.
func (m *Manager) lock(taskID string) *task {
	for {
		t := m.task(taskID)
		t.Lock()
		if !t.dropped {
			return t
		}
		t.Unlock()
	}
}

func (m *Manager) known() []*task {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.tasks))
}

// cool frees the memory of the tasks used least recently, and reports how many went cold. It needs m.mu.
func (m *Manager) cool() (cooled int) {
	newestFirst := slices.SortedFunc(maps.Values(m.tasks), func(a, b *task) int { return b.usedAt.Compare(a.usedAt) })
	bytes, unfinished := 0, len(m.tasks) > mostKnown
	for rank, t := range newestFirst {
		idle := time.Since(t.usedAt)
		surplus := rank >= mostKnown && idle > knownFor
		if (t.warm || surplus) && t.TryLock() {
			bytes += t.file.Footprint()
			crowded := rank >= leastWarm && (rank >= mostWarm || bytes > warmBytes)
			if (crowded || idle > warmFor) && !t.inUse() {
				t.file.Forget()
				t.log.forget()
				t.warm, t.dropped = false, surplus
				cooled++
			}
			if t.dropped {
				delete(m.tasks, t.id)
			}
			t.Unlock()
		}
		unfinished = unfinished || t.warm
	}
	if unfinished && m.cooling == nil && m.background.Err() == nil {
		m.cooling = time.AfterFunc(coolEvery, m.coolLater)
	}
	return cooled
}

func (m *Manager) coolLater() {
	m.mu.Lock()
	m.cooling = nil
	cooled := m.cool()
	atRest := m.cooling == nil
	m.mu.Unlock()
	if cooled > 0 && atRest {
		debug.FreeOSMemory()
	}
}

// inUse reports whether the task holds something that its file doesn't.
func (t *task) inUse() bool { return t.summaries.IsRunning() || t.waiters > 0 || t.file.IsHeld() }
