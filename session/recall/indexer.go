package recall

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"condenser/internal/background"
	"condenser/session/archive"
)

// A task is indexed a while after it has changed, so that several turns share the work. After a large change, which a search
// would be slow to catch up with, the wait only lets the request's own writes finish.
const (
	indexAfter      = time.Second
	indexLargeAfter = 30 * time.Millisecond
	largeTokens     = 10_000
)

// Indexer keeps the search indexes up with this process's changes, and holds up no request.
// Each task has a goroutine of its own, so a client that stores many at once can't outrun it for long.
type Indexer struct {
	Indexes
	group        *background.Group
	isCatchingUp atomic.Bool

	// mu guards jobs, and all of each but working.
	mu   sync.Mutex
	jobs map[string]*indexJob
}

// indexJob is a task that waits to be indexed, or is being indexed.
type indexJob struct {
	// working is full while it is. It is no mutex, since a wait for one stops the tests' clock.
	working chan struct{}
	// waiting is its newest snapshot, or nil once that is in hand. grown is the tokens that it has gained.
	waiting *archive.Snapshot
	grown   int
	timer   *time.Timer
}

// NewIndexer returns one whose catching up ends with the group.
func NewIndexer(folder archive.Folder, group *background.Group) *Indexer {
	return &Indexer{Indexes: Indexes{Folder: folder}, group: group, jobs: map[string]*indexJob{}}
}

// NoteChange takes a task as it was before a change, and after.
func (x *Indexer) NoteChange(before, now *archive.Snapshot) {
	x.mu.Lock()
	defer x.mu.Unlock()
	taskID := now.ID()
	job := cmp.Or(x.jobs[taskID], &indexJob{working: make(chan struct{}, 1)})
	if job.waiting == nil {
		job.grown, job.timer = 0, time.AfterFunc(indexAfter, func() { x.run(taskID, job) })
	}
	x.jobs[taskID], job.waiting = job, now
	wasSmall := job.grown < largeTokens
	for number := before.NodeCount() + 1; number <= now.NodeCount(); number++ {
		job.grown += now.Node(number).Size.Total()
	}
	if wasSmall && job.grown >= largeTokens {
		job.timer.Reset(indexLargeAfter)
	}
}

func (x *Indexer) run(taskID string, job *indexJob) {
	job.working <- struct{}{}
	defer func() { <-job.working }()
	if s := x.take(job); s != nil {
		_ = background.Recovering("indexing a task", func() { x.index(s) }) // logged
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if job.waiting == nil && x.jobs[taskID] == job {
		delete(x.jobs, taskID)
	}
}

func (x *Indexer) take(job *indexJob) (s *archive.Snapshot) {
	x.mu.Lock()
	defer x.mu.Unlock()
	job.timer.Stop()
	s, job.waiting = job.waiting, nil
	return s
}

// Flush returns once every change that was noted is indexed.
func (x *Indexer) Flush() {
	x.mu.Lock()
	jobs := maps.Clone(x.jobs)
	x.mu.Unlock()
	for taskID, job := range jobs {
		x.run(taskID, job)
	}
}

// Unindex leaves nothing of a task in any search index. It first lets a job end that may have read what is to go.
func (x *Indexer) Unindex(taskID string) error {
	x.mu.Lock()
	job := x.jobs[taskID]
	x.mu.Unlock()
	if job != nil {
		x.take(job)
		x.run(taskID, job)
	}
	return x.Remove(taskID)
}

// index brings a task's index up to a snapshot, ahead of its next search.
func (x *Indexer) index(s *archive.Snapshot) {
	// Whoever has changed the task since will do it. And damage is left for whoever uses the task, so that they hear of it.
	if file := x.Folder.File(s.ID()); stampOf(file, s) != "" {
		_, _ = x.update(context.Background(), file, x.read(file, header{}, new([]byte)), s) // a search will meet the same error, and report it
	}
}

// catchUpLater indexes the wanted tasks that a turn had no time for. It gives up on a disk that takes no index.
func (x *Indexer) catchUpLater(isWanted func(archive.Summary) bool) {
	if !x.isCatchingUp.CompareAndSwap(false, true) {
		return
	}
	x.group.Go("indexing a project", func() {
		defer x.isCatchingUp.Store(false)
		tasks, _, _ := x.list(isWanted, briefly)
		var buffer []byte
		for _, task := range slices.DeleteFunc(tasks, listed.isIndexed) {
			if _, err := x.current(x.group, task, briefly, &buffer); x.group.Err() != nil || (err == nil && x.readHeader(task.file, &buffer).Version == 0) {
				return
			}
		}
	})
}
