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
	// scratchRoom is more than any agent's temporary settings take.
	scratchRoom = 64 << 10
)

// scratch is a run's temporary folder, which is closed to other users.
// The run holds a lock in it, so a folder whose lock is free was left by a run that was killed. The zero value is no folder.
type scratch struct {
	path string
	lock *flock.Flock
}

// scratchPlaces has the usual place first. The others are in memory, and so have room when the disk is full.
func scratchPlaces() []string {
	return slices.DeleteFunc([]string{os.TempDir(), os.Getenv("XDG_RUNTIME_DIR"), "/dev/shm"}, func(place string) bool { return place == "" })
}

// newScratch removes the folders of killed runs, and makes one in the first place that has room.
func newScratch(places []string) (scratch, error) {
	for _, place := range places {
		sweep(place)
	}
	var first error
	for _, place := range places {
		made, err := scratchIn(place)
		if err == nil {
			return made, nil
		}
		first = cmp.Or(first, err)
	}
	return scratch{}, first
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
		// Another run swept it in the moment before we had the lock.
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

func sweep(place string) {
	entries, _ := os.ReadDir(place)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		path := filepath.Join(place, entry.Name())
		// A folder with no lock file is not known to be ours, and gets none.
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
	// Windows removes no file that is open.
	if err != nil {
		_ = os.RemoveAll(s.path)
	}
}
