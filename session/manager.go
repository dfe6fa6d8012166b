package session

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"condenser/experiments"
	"condenser/internal/background"
	"condenser/session/archive"
	"condenser/session/match"
	"condenser/session/recall"
	"condenser/session/summary"
)

const maxTaskIDLength = 512

// Options set up a Manager.
type Options struct {
	DataDir string
	// Sources gives the settings. Without it, Settings holds for every task.
	Sources  *experiments.Sources
	Settings experiments.Settings
	// CallsNoModel has the builtin write every narrative.
	CallsNoModel bool
	// Listen is given each event, in order for any one task. It is called under that task's lock, so it must
	// neither call the Manager nor wait for a reader: package outbox queues for one.
	Listen func(Event)
	// Scratch says that the data folder goes when the command ends, so that no agent is told to search it.
	Scratch bool
}

// Manager is the way to a data folder's tasks.
type Manager struct {
	folder                archive.Folder
	scratch, callsNoModel bool
	// owner tells this process from the others that use the folder.
	owner      string
	listen     func(Event)
	sources    *experiments.Sources
	access     atomic.Pointer[summary.Access]
	control    atomic.Pointer[string]
	throttle   throttle
	matcher    *match.Matcher
	indexes    indexer
	background *background.Group

	// mu guards tasks, cooling, and each task's usedAt and warm.
	mu      sync.Mutex
	tasks   map[string]*task
	cooling *time.Timer
}

// New returns a Manager. It touches no file until it is used.
func New(options Options) *Manager {
	m := &Manager{
		folder: archive.Folder(options.DataDir), scratch: options.Scratch, owner: rand.Text(), listen: options.Listen,
		sources: options.Sources, callsNoModel: options.CallsNoModel, background: background.NewGroup(), tasks: map[string]*task{},
	}
	if m.listen == nil {
		m.listen = func(Event) {}
	}
	m.indexes.Indexes, m.indexes.jobs = recall.Indexes{Folder: m.folder}, map[string]*indexJob{}
	m.matcher = match.New(m.folder, m)
	if m.sources == nil {
		m.sources = experiments.Fixed(options.Settings)
	}
	m.sources.OnChange(m.adoptSettings)
	m.SetAccess(summary.Access{})
	m.SetControl("")
	return m
}

// Close ends summary jobs and the watcher, and waits until what they spent is recorded and all changes are indexed.
func (m *Manager) Close() {
	m.background.Close()
	m.indexes.flush()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cooling != nil {
		m.cooling.Stop()
	}
}

// DataDir is the data folder.
func (m *Manager) DataDir() string { return string(m.folder) }

// SetAccess replaces what the client offers for summaries.
func (m *Manager) SetAccess(access summary.Access) { m.access.Store(&access) }

// with runs fn on a locked task.
func with[T any](m *Manager, taskID string, fn func(*task) (T, error)) (result T, err error) {
	if taskID == "" || len(taskID) > maxTaskIDLength {
		return result, fmt.Errorf("taskId is missing or too long: give 1 to %d bytes", maxTaskIDLength)
	}
	t := m.lock(taskID)
	defer t.Unlock()
	result, err = fn(t)
	return result, explainNotFound(err, taskID)
}

// reading runs fn on a locked task, and on its snapshot as it is now.
func reading[T any](m *Manager, taskID string, fn func(*task, *archive.Snapshot) (T, error)) (T, error) {
	return with(m, taskID, func(t *task) (result T, err error) {
		s, err := t.file.Read()
		if err != nil {
			return result, err
		}
		return fn(t, s)
	})
}

func explainNotFound(err error, taskID string) error {
	if errors.Is(err, archive.ErrNotFound) {
		return fmt.Errorf("%w %q: open or import it first; `condenser tasks` lists those that exist", archive.ErrNotFound, taskID)
	}
	return err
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
