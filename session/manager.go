package session

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"condenser/experiments"
	"condenser/internal/background"
	"condenser/internal/warm"
	"condenser/session/archive"
	"condenser/session/driver"
	"condenser/session/events"
	"condenser/session/expiry"
	"condenser/session/handover"
	"condenser/session/importer"
	"condenser/session/match"
	"condenser/session/projects"
	"condenser/session/recall"
	"condenser/session/withdraw"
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
	Listen func(events.Event)
	// Scratch says that the data folder goes when the command ends, so that no agent is told to search it.
	Scratch bool
}

// Manager is the way to a data folder's tasks.
type Manager struct {
	*driver.Process
	Folder archive.Folder
	// Background lasts until Close.
	Background *background.Group

	Indexer     *recall.Indexer
	Recall      recall.Finder
	Projects    projects.Memory
	Handovers   handover.Finder
	Withdrawals withdraw.Editor
	Importer    importer.Importer
	Expiry      expiry.Cleaner

	scratch bool
	listen  func(events.Event)
	matcher *match.Matcher
	tasks   *warm.Set[*Task]
	// These two are for meetUpstream. The map is by windowSubject.
	hasToldOfSubscription atomic.Bool
	windowAskedAt         sync.Map
}

// New returns a Manager. It touches no file until it is used.
func New(options Options) *Manager {
	if options.Sources == nil {
		options.Sources = experiments.Fixed(options.Settings)
	}
	if options.Listen == nil {
		options.Listen = func(events.Event) {}
	}
	folder, group := archive.Folder(options.DataDir), background.NewGroup()
	m := &Manager{
		Process: driver.New(folder, options.Sources, options.CallsNoModel), Folder: folder, Background: group,
		Indexer: recall.NewIndexer(folder, group), scratch: options.Scratch, listen: options.Listen,
	}
	indexes := m.Indexer.Indexes
	m.Recall = recall.Finder{Indexes: indexes, Tasks: m, Settings: m}
	m.Projects = projects.Memory{Folder: folder, Indexes: indexes, Tasks: m}
	m.Handovers = handover.Finder{Indexes: indexes, Tasks: m}
	m.Withdrawals = withdraw.Editor{Folder: folder, Indexer: m.Indexer, Tasks: m}
	m.Importer = importer.Importer{Folder: folder, Tasks: m, EraseMarked: m.Withdrawals.EraseMarked}
	m.Expiry = expiry.Cleaner{Folder: folder, Indexes: indexes, Tasks: m, Group: group}
	m.matcher, m.tasks = match.New(folder, m), warm.NewSet(group, m.newTask)
	options.Sources.OnChange(m.adoptSettings)
	return m
}

// Close ends summary jobs and the watcher, and waits until what they spent is recorded and all changes are indexed.
func (m *Manager) Close() {
	m.Background.Close()
	m.Indexer.Flush()
}

// DataDir is the data folder.
func (m *Manager) DataDir() string { return string(m.Folder) }

// Uses reports whether this process has worked on a task, and still knows it.
func (m *Manager) Uses(taskID string) bool { return m.tasks.Known()[taskID] != nil }

// With runs fn on a locked task.
func With[T any](m *Manager, taskID string, fn func(*Task) (T, error)) (result T, err error) {
	if taskID == "" || len(taskID) > maxTaskIDLength {
		return result, fmt.Errorf("taskId is missing or too long: give 1 to %d bytes", maxTaskIDLength)
	}
	t := m.tasks.Lock(taskID)
	defer t.Unlock()
	if result, err = fn(t); errors.Is(err, archive.ErrNotFound) {
		err = fmt.Errorf("%w %q: open or import it first; `condenser tasks` lists those that exist", archive.ErrNotFound, taskID)
	}
	return result, err
}

// reading runs fn on a locked task, and on its snapshot as it is now.
func reading[T any](m *Manager, taskID string, fn func(*Task, *archive.Snapshot) (T, error)) (T, error) {
	return With(m, taskID, func(t *Task) (result T, err error) {
		s, err := t.File.Read()
		if err != nil {
			return result, err
		}
		return fn(t, s)
	})
}
