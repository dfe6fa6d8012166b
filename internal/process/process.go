// Package process builds the commands for installed programs, and looks processes up by their ids.
// It reads no file but npm's shims on Windows, and has no locks.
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
