package archive

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"condenser/session/archive/internal/store"
)

// Version is the format that this release writes.
const Version = store.Version

var (
	// ErrNotFound is returned for a task that was never opened, or was deleted.
	ErrNotFound = store.ErrNotFound
	// ErrLocked is returned when another process keeps a task's file for too long.
	ErrLocked = store.ErrLocked
	// ErrDamaged is returned once for a task whose file can't be read, and has been set aside.
	ErrDamaged = store.ErrDamaged
)

// Folder is a data folder.
type Folder string

func (f Folder) tasks() store.Dir { return store.Dir(filepath.Join(string(f), "tasks")) }

// File is a task's file for a reader that only observes, and caches nothing. It need not exist.
type File struct{ file store.File }

// File returns a task's file.
func (f Folder) File(taskID string) File { return File{f.tasks().File(taskID)} }

// Files lists the tasks' files.
func (f Folder) Files() ([]File, error) {
	stored, _, err := f.tasks().Files()
	files := make([]File, len(stored))
	for i, file := range stored {
		files[i] = File{file}
	}
	return files, err
}

// Path is the file's path.
func (f File) Path() string { return string(f.file) }

// Stat returns the file's size and time of change, or zeros.
func (f File) Stat() (int64, time.Time) { return f.file.Stat() }

// Exists reports whether the file is on disk.
func (f File) Exists() bool { return f.file.Exists() }

// IDStart is the start of the task's id, as far as the file's name tells it.
func (f File) IDStart() string {
	name := filepath.Base(f.Path())
	return name[:max(strings.LastIndexByte(name, '-'), 0)]
}

// Progress is how far a task has come.
type Progress struct {
	Edition
	Revision, Condensations int
	Warned                  bool
}

// Edition stays the same for as long as each of a task's messages reads the same.
type Edition struct {
	Instance, Profile string
	Withdrawals       int
}

func (h *head) progress() Progress {
	return Progress{Edition{h.Instance, h.Profile, h.Withdrawals}, h.Summary.Revision, h.CondensationCount, h.Warned}
}

// Peek reads a task's summary. It waits for the file's lock only as long as told, and leaves a damaged file for whoever uses the task.
func (f File) Peek(patience time.Duration) (Summary, Progress, error) {
	var stored head
	err := f.file.Peek(patience, func(tx *store.Tx) { stored = loadHead(tx) })
	return stored.Summary, stored.progress(), err
}

// Peek is a task's summary, or zero if it can't be read.
func (f Folder) Peek(taskID string) Summary {
	const patience = 10 * time.Second
	about, _, _ := f.File(taskID).Peek(patience)
	return about
}

// Listed is a task's line in a list.
type Listed struct {
	Summary
	// Bytes is the size of its file.
	Bytes int64 `json:"bytes"`
	// AutoCondenseContext is the flag in force for it.
	AutoCondenseContext bool `json:"autoCondenseContext"`
}

// Listing is the folder's tasks, newest first, and the files in it that can't be read.
type Listing struct {
	Tasks    []Listed `json:"tasks"`
	Problems []string `json:"problems"`
}

// List reads the folder. One bad file hides no other task.
func (f Folder) List() (Listing, error) { return f.ListWith(func(*Listed, Setup, Meter) {}) }

// ListWith is List, and lets complete fill in what depends on the settings.
func (f Folder) ListWith(complete func(*Listed, Setup, Meter)) (Listing, error) {
	listing := Listing{Tasks: []Listed{}, Problems: []string{}}
	files, _, err := f.tasks().Files()
	for _, file := range files {
		var stored head
		err := file.View(func(tx *store.Tx) { stored = loadHead(tx) })
		if bytes, _ := file.Stat(); err == nil {
			task := Listed{Summary: stored.Summary, Bytes: bytes}
			complete(&task, stored.Setup, stored.Meter)
			listing.Tasks = append(listing.Tasks, task)
		} else if !errors.Is(err, ErrNotFound) {
			listing.Problems = append(listing.Problems, err.Error())
		}
	}
	// These come last, as another reader may have set a file aside meanwhile.
	_, aside, _ := f.tasks().Files()
	for _, path := range aside {
		if !slices.ContainsFunc(listing.Problems, func(problem string) bool { return strings.Contains(problem, path) }) {
			listing.Problems = append(listing.Problems, path+" is a damaged task file that was set aside: delete it once you no longer need it")
		}
	}
	slices.SortFunc(listing.Tasks, func(a, b Listed) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return listing, err
}
