package rpctest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// File is one that was found in a data folder.
type File struct {
	Path, Text string
	Mode       fs.FileMode
}

// Files reads every file under a folder. It leaves out one that a running process renames or removes meanwhile.
func Files(t testing.TB, dir string) (files []File) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := readFile(path)
		if err == nil {
			files = append(files, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func readFile(path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	text, err := os.ReadFile(path)
	return File{Path: path, Text: string(text), Mode: info.Mode()}, err
}
