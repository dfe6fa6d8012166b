package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// replaceFile puts a file in place whole, so that an agent that runs meanwhile never reads half of it.
func replaceFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + ".new"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, data, mode); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// writeFiles makes a folder hold these files and no others.
func writeFiles(folder string, files Files) error {
	for file, text := range files {
		if err := replaceFile(filepath.Join(folder, file), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(folder), ".", func(file string, entry fs.DirEntry, err error) error {
		if _, isWanted := files[file]; err != nil || isWanted || entry.IsDir() {
			return err
		}
		return os.Remove(filepath.Join(folder, file))
	})
}

func readOwnProgram() ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(self)
}

// copyOwnProgram replaces the copy even while agents are running it.
func copyOwnProgram(path string) error {
	program, err := readOwnProgram()
	if err != nil {
		return err
	}
	// Windows lets a running program be moved, but not replaced.
	if runtime.GOOS == "windows" {
		if err := os.Rename(path, path+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return replaceFile(path, program, 0o700)
}
