// Package process starts processes on this machine, and tells of them.
package process

import (
	"errors"
	"os"
	"syscall"
)

// HasEnded reports whether a process is known to be gone.
func HasEnded(id int) bool {
	found, err := os.FindProcess(id)
	if err != nil {
		return true
	}
	defer found.Release() //nolint:errcheck // nothing depends on it
	return errors.Is(found.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
