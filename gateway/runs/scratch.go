package runs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

const (
	// scratchPrefix is short, since a socket's path may have about 100 bytes.
	scratchPrefix = "cnd-"
	lockName      = "condenser.lock"
	// scratchRoom is the free space that a folder must have. It is more than any agent's temporary settings take.
	scratchRoom = 64 << 10
)

// scratch is a run's temporary folder, which other users can't read.
// The run holds a lock in it, so a folder whose lock is free was left by a run that was killed. The zero value is no folder.
type scratch struct {
	path string
	lock *flock.Flock
}

// scratchPlaces lists the parent folders to try, the usual one first. The others are in memory, and so have room when the disk is full.
func scratchPlaces() []string {
	return slices.DeleteFunc([]string{os.TempDir(), os.Getenv("XDG_RUNTIME_DIR"), "/dev/shm"}, func(place string) bool { return place == "" })
}

// newScratch removes the folders of killed runs, and makes one in the first place that has room.
func newScratch(places []string) (scratch, error) {
	for _, place := range places {
		removeAbandoned(place)
	}
	var firstErr error
	for _, place := range places {
		made, err := scratchIn(place)
		if err == nil {
			return made, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return scratch{}, firstErr
}

func scratchIn(place string) (scratch, error) {
	path, err := os.MkdirTemp(place, scratchPrefix)
	if err != nil {
		return scratch{}, err
	}
	s := scratch{path, flock.New(filepath.Join(path, lockName))}
	probe := filepath.Join(path, "room")
	err = s.lock.Lock()
	if _, missing := os.Stat(s.lock.Path()); err == nil && missing != nil {
		// Another run deleted the folder as abandoned, just before we took the lock.
		s.remove()
		return scratchIn(place)
	}
	if err = cmp.Or(err, os.WriteFile(probe, make([]byte, scratchRoom), 0o600)); err != nil {
		s.remove()
		return scratch{}, err
	}
	_ = os.Remove(probe)
	return s, nil
}

// removeAbandoned deletes the temporary folders that killed runs have left in a place.
func removeAbandoned(place string) {
	entries, _ := os.ReadDir(place)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		path := filepath.Join(place, entry.Name())
		// No O_CREATE: a folder without a lock file may not be ours, and is left alone.
		found := scratch{path, flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDWR))}
		if isFree, _ := found.lock.TryLock(); isFree {
			found.remove()
		}
	}
}

func (s scratch) remove() {
	if s.path == "" {
		return
	}
	err := os.RemoveAll(s.path)
	_ = s.lock.Close()
	// Windows can't delete an open file, so try again now that the lock is closed.
	if err != nil {
		_ = os.RemoveAll(s.path)
	}
}
