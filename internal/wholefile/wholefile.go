// Package wholefile writes files that other processes read meanwhile, so that none ever sees half of one.
// It touches only the path that it is given and a draft beside it, and has no locks.
//
// Windows refuses to replace a file while it is read, and to read one while it is replaced. Both sides try again there, for 2 seconds.
package wholefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

const patience, pause = 2 * time.Second, 5 * time.Millisecond

// Write puts a file in place whole or not at all. Until then its name has one more extension.
func Write(path string, data []byte, mode fs.FileMode) error { return write(path, data, mode, false) }

// WriteDurably also waits for the disk, for a file that must be whole after a power cut.
func WriteDurably(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, true)
}

func write(path string, data []byte, mode fs.FileMode, isDurable bool) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".new*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_ = draft.Chmod(mode) // some file systems have no modes
	if _, err = draft.Write(data); err == nil && isDurable {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return Rename(draft.Name(), path)
}

// Rename is os.Rename for a file that another process may have open for a moment.
func Rename(from, to string) error {
	return Retry(func() error { return os.Rename(from, to) }) //nolint:forbidigo // this is its replacement
}

// Read is os.ReadFile for a file that Write may be replacing.
func Read(path string) (data []byte, err error) {
	err = Retry(func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

// Retry repeats a step for as long as Windows says that its file is in use. A missing file is not waited for.
func Retry(step func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		if err := step(); !robustio.IsEphemeralError(err) || errors.Is(err, fs.ErrNotExist) || time.Now().After(deadline) {
			return err
		}
	}
}
