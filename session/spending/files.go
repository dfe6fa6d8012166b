package spending

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"condenser/internal/agent/logs"
)

// file is one that may be a log.
type file struct {
	path     string
	bytes    int64
	modified time.Time
	// isNamed says that the user gave its path, and not that of a folder.
	isNamed bool
	// err is why it can't be read.
	err error
}

// filesAt lists what the paths stand for, each once and the oldest first.
func filesAt(paths []string) (files []file) {
	if len(paths) == 0 {
		for _, found := range logs.FindWithSubagents() {
			files = append(files, file{path: found.Path, bytes: found.Bytes, modified: found.ModifiedAt})
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil {
			files = append(files, file{path: path, isNamed: true, err: err})
		} else if info.IsDir() {
			files = append(files, filesIn(path)...)
		} else {
			files = append(files, file{path: path, bytes: info.Size(), modified: info.ModTime(), isNamed: true})
		}
	}
	isListed := map[string]bool{}
	files = slices.DeleteFunc(files, func(f file) bool {
		resolved, _ := filepath.EvalSymlinks(f.path)
		whole, _ := filepath.Abs(cmp.Or(resolved, f.path))
		was := isListed[whole]
		isListed[whole] = true
		return was
	})
	slices.SortFunc(files, func(a, b file) int { return cmp.Or(a.modified.Compare(b.modified), cmp.Compare(a.path, b.path)) })
	return files
}

// filesIn looks at every depth for files that are named as logs are, and not hidden.
func filesIn(folder string) (files []file) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error { // errors are listed
		path := filepath.Join(folder, name)
		switch {
		case err != nil:
			files = append(files, file{path: path, err: err})
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && slices.Contains([]string{".jsonl", ".json", ".traj"}, filepath.Ext(name)):
			if info, err := os.Stat(path); err != nil {
				files = append(files, file{path: path, err: err})
			} else if info.Mode().IsRegular() {
				files = append(files, file{path: path, bytes: info.Size(), modified: info.ModTime()})
			}
		}
		return nil
	})
	return files
}
