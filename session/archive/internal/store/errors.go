package store

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	berrors "go.etcd.io/bbolt/errors"
)

var (
	// ErrNotFound is returned for a task that has no file.
	ErrNotFound = errors.New("no such task")
	// ErrDamaged is returned once for a file that can't be read. The file has been set aside.
	ErrDamaged = errors.New("damaged")
	// ErrLocked is returned when another process keeps a file for too long.
	ErrLocked = errors.New("locked by another process")
)

// UnwritableError says why the disk takes no write, and what the user can do.
type UnwritableError struct {
	Cause, Remedy string
	Err           error
}

func (e *UnwritableError) Error() string {
	return fmt.Sprintf("%s, so nothing was changed: %s, then try again (%v)", e.Cause, e.Remedy, e.Err)
}

func (e *UnwritableError) Unwrap() error { return e.Err }

// explain adds the remedy to an error of the file system. bbolt wraps some of them as text only.
func (f File) explain(err error) error {
	says := func(errno syscall.Errno) bool { return strings.Contains(err.Error(), errno.Error()) }
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return ErrNotFound
	case errors.Is(err, berrors.ErrTimeout):
		return fmt.Errorf("%s has been %w for %s: end that process, then try again", f, ErrLocked, lockTimeout)
	case says(syscall.ENOSPC) || says(syscall.EDQUOT) || says(syscall.EFBIG) || strings.Contains(err.Error(), "not enough space"):
		return &UnwritableError{"the disk is full", "free some space (`condenser prune` deletes old tasks)", err}
	case errors.Is(err, fs.ErrPermission) || says(syscall.EROFS) || says(syscall.ENOTDIR):
		return &UnwritableError{"the data folder is read-only or not yours", "make it writable, or choose another with --data-dir", err}
	}
	return fmt.Errorf("%s: %w", f, err)
}
