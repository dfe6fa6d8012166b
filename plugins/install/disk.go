package install

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"condenser/internal/agent/launch"
	"condenser/internal/wholefile"
)

// replaceFile puts a file in place whole, so that an agent that runs meanwhile never reads half of it.
func replaceFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return wholefile.Write(path, data, mode)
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
	if runtime.GOOS != "windows" {
		return replaceFile(path, program, 0o700)
	}
	// Windows lets a running program be moved, but neither replaced nor removed. Each copy is moved aside until it has ended.
	fresh, retired := path+".new", filepath.Join(filepath.Dir(path), "retired")
	if err := errors.Join(replaceFile(fresh, program, 0o700), os.MkdirAll(retired, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(retired)
	if launch.Exists(path) {
		if err := wholefile.Rename(path, filepath.Join(retired, rand.Text())); err != nil {
			return err
		}
	}
	return wholefile.Rename(fresh, path)
}
