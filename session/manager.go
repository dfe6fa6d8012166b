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
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"condenser/experiments"
	"condenser/session/store"
)

const maxTaskIDLength = 512

var (
	// ErrNotFound is returned for a task that was never opened, or was deleted.
	ErrNotFound = store.ErrNotFound
	// ErrLocked is returned when another process keeps a task's file for too long.
	ErrLocked = store.ErrLocked
	// ErrDamaged is returned once for a task whose file can't be read, and has been set aside.
	ErrDamaged = store.ErrDamaged
)

// Options set up a Manager.
type Options struct {
	DataDir  string
	Settings experiments.Settings
	// Listen is given each event, in order for any one task. It is called under that task's mutex, so it must
	// neither call the Manager nor wait for a reader: package outbox queues for one.
	Listen func(Event)
	// Scratch says that the data folder goes when the command ends, so that no agent is told to search it.
	Scratch bool
}

// Manager is the way to a data folder's tasks.
type Manager struct {
	dataDir   string
	scratch   bool
	dir       store.Dir
	owner     string
	listen    func(Event)
	settings  atomic.Pointer[experiments.Settings]
	access    atomic.Pointer[Access]
	occasions occasions

	indexes indexes

	// background outlives requests, and ends with Close.
	background context.Context
	stop       context.CancelFunc
	running    sync.WaitGroup

	// mu guards tasks, cooling, and each task's usedAt and warm. Under it a task's mutex is only ever tried.
	mu      sync.Mutex
	tasks   map[string]*task
	cooling *time.Timer
}

// New returns a Manager. It touches no file until it is used.
func New(options Options) *Manager {
	m := &Manager{
		dataDir: options.DataDir,
		scratch: options.Scratch,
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
	m.mu.Lock()
	if m.cooling != nil {
		m.cooling.Stop()
	}
	m.mu.Unlock()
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
		if t.mu.TryLock() {
			t.adoptSettings()
			continue
		}
		m.spawn("a change of settings", func() {
			t.mu.Lock()
			t.adoptSettings()
		})
	}
}

// adoptSettings lets go of the task's mutex, which the caller has taken.
func (t *task) adoptSettings() {
	defer t.mu.Unlock()
	if t.job != nil && !t.job.manual && !t.m.Settings().AutoCondenseContext {
		t.job.cancel(errVoid)
	}
	if t.view != nil {
		t.m.listen(Changed{t.status()})
	}
}

// spawn runs fn in the background. Close waits for it, and a panic in it ends nothing else.
func (m *Manager) spawn(what string, fn func()) {
	m.running.Go(func() { _ = recovering(what, fn) }) // logged, and nobody waits for it
}

// recovering turns a panic in fn into an error, and logs it.
func recovering(what string, fn func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "in", what, "type", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in Condenser stopped %s; please report it with the log", what)
		}
	}()
	fn()
	return nil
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

// change stores fn's change to a task, and returns its status.
func (m *Manager) change(taskID string, fn func(*task, *store.Tx) error) (Status, error) {
	return with(m, taskID, func(t *task) (Status, error) {
		return t.commitDurably(func(tx *store.Tx) error { return fn(t, tx) })
	})
}

func (t *task) commitDurably(fn func(*store.Tx) error) (Status, error) {
	if err := t.durably(func() error { return t.write(fn) }); err != nil {
		return Status{}, err
	}
	return t.statusAfterChange(), nil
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
