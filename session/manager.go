// Package session owns tasks: their history, checkpoints and recall, and when a condensation runs.
//
// A Manager is safe for concurrent use, and several processes may share a data folder: a task's file is the
// only truth, and what a process holds in memory is a cache that is checked against the file's revision.
// Neither a file's lock nor a task's mutex is held across a model call.
package session

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"condenser/experiments"
	"condenser/session/store"
)

const (
	// warmTasks is how many tasks keep their context parsed in memory.
	warmTasks       = 8
	maxTaskIDLength = 512
)

// ErrNotFound is returned for a task that was never opened, or was deleted.
var ErrNotFound = store.ErrNotFound

// Options set up a Manager.
type Options struct {
	DataDir  string
	Settings experiments.Settings
	// Listen is given each event, in order for any one task. It must not call the Manager.
	Listen func(Event)
}

// Manager is the way to a data folder's tasks.
type Manager struct {
	dataDir  string
	dir      store.Dir
	owner    string
	listen   func(Event)
	settings atomic.Pointer[experiments.Settings]
	access   atomic.Pointer[Access]

	// background outlives requests, and ends with Close.
	background context.Context
	stop       context.CancelFunc
	running    sync.WaitGroup

	mu    sync.Mutex
	tasks map[string]*task
	warm  []*task
}

// New returns a Manager. It touches no file until it is used.
func New(options Options) *Manager {
	m := &Manager{
		dataDir: options.DataDir,
		dir:     store.Dir(filepath.Join(options.DataDir, "tasks")),
		owner:   rand.Text(),
		listen:  options.Listen,
		tasks:   map[string]*task{},
	}
	if m.listen == nil {
		m.listen = func(Event) {}
	}
	m.background, m.stop = context.WithCancel(context.Background())
	m.SetSettings(options.Settings)
	m.SetAccess(Access{})
	return m
}

// Close ends summary jobs and the watcher, and waits until what they spent is recorded.
func (m *Manager) Close() {
	m.stop()
	m.running.Wait()
}

// DataDir is the data folder.
func (m *Manager) DataDir() string { return m.dataDir }

// Settings returns the settings in force.
func (m *Manager) Settings() experiments.Settings { return *m.settings.Load() }

// SetSettings applies settings at once. Turning the flag off ends the summaries that nobody asked for.
func (m *Manager) SetSettings(settings experiments.Settings) {
	m.settings.Store(&settings)
	for _, t := range m.known() {
		t.mu.Lock()
		if t.job != nil && !t.job.manual && !settings.AutoCondenseContext {
			t.job.cancel(errVoid)
		}
		if t.view != nil && t.refresh() == nil {
			m.listen(Changed{t.status()})
		}
		t.mu.Unlock()
	}
}

func (m *Manager) known() []*task {
	m.mu.Lock()
	defer m.mu.Unlock()
	tasks := make([]*task, 0, len(m.tasks))
	for _, t := range m.tasks {
		tasks = append(tasks, t)
	}
	return tasks
}

func (m *Manager) task(taskID string) *task {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tasks[taskID] == nil {
		m.tasks[taskID] = &task{m: m, id: taskID, file: m.dir.File(taskID)}
	}
	return m.tasks[taskID]
}

// lock returns the task with its mutex held, and lets the least recently used one go cold.
func (m *Manager) lock(taskID string) *task {
	t := m.task(taskID)
	m.mu.Lock()
	m.warm = append(slices.DeleteFunc(m.warm, func(other *task) bool { return other == t }), t)
	if cold := m.warm[0]; len(m.warm) > warmTasks && cold.mu.TryLock() {
		if cold.job == nil && cold.waiters == 0 {
			cold.forget()
		}
		cold.mu.Unlock()
		m.warm = m.warm[1:]
	}
	m.mu.Unlock()
	t.mu.Lock()
	return t
}

// with runs fn on a locked task.
func with[T any](m *Manager, taskID string, fn func(*task) (T, error)) (result T, err error) {
	if taskID == "" || len(taskID) > maxTaskIDLength {
		return result, fmt.Errorf("taskId is missing or too long: give 1 to %d bytes", maxTaskIDLength)
	}
	t := m.lock(taskID)
	defer t.mu.Unlock()
	result, err = fn(t)
	return result, explainNotFound(err, taskID)
}

func explainNotFound(err error, taskID string) error {
	if errors.Is(err, ErrNotFound) {
		return fmt.Errorf("%w %q: open or import it first; `condenser tasks` lists those that exist", ErrNotFound, taskID)
	}
	return err
}

// reading runs fn on a locked task that is up to date.
func reading[T any](m *Manager, taskID string, fn func(*task) (T, error)) (T, error) {
	return with(m, taskID, func(t *task) (result T, err error) {
		if err := t.refresh(); err != nil {
			return result, err
		}
		return fn(t)
	})
}

// change commits fn's change to a task, and returns its status.
func (m *Manager) change(taskID string, fn func(*task, *store.Tx) error) (Status, error) {
	return with(m, taskID, func(t *task) (Status, error) {
		return t.commit(func(tx *store.Tx) error { return fn(t, tx) })
	})
}

func (t *task) commit(fn func(*store.Tx) error) (Status, error) {
	if err := t.write(fn); err != nil {
		return Status{}, err
	}
	return t.statusAfterChange(), nil
}

// statusAfterChange starts the background summary if it is due, and returns the status.
func (t *task) statusAfterChange() Status {
	status := t.status()
	status.Summarizing = t.summarizeAhead(0) || status.Summarizing
	return status
}

// Status returns a task's status.
func (m *Manager) Status(taskID string) (Status, error) {
	return reading(m, taskID, func(t *task) (Status, error) { return t.status(), nil })
}

type slowKey struct{}

// WhenSlow returns a context on which a call runs fn, once, before it does anything slow.
// By then the call has taken its place in the task's order.
func WhenSlow(ctx context.Context, fn func()) context.Context {
	return context.WithValue(ctx, slowKey{}, sync.OnceFunc(fn))
}

// Slow runs the function that WhenSlow put on ctx, if any.
func Slow(ctx context.Context) {
	if fn, ok := ctx.Value(slowKey{}).(func()); ok {
		fn()
	}
}
