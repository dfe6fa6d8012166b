// Package repository finds the project that a folder belongs to. It reads a few small files, runs no program and has no locks.
package repository

import (
	"os"
	"path/filepath"
	"strings"
)

// Root returns the top of the repository that holds a folder, or else the folder. All worktrees of a repository have the same root.
// A path that is not absolute here, such as another system's, is its own root.
func Root(folder string) string {
	if !filepath.IsAbs(folder) {
		return folder
	}
	folder = resolve(folder)
	home, _ := os.UserHomeDir()
	// A repository of dotfiles would make one project of everything in the home folder.
	for at := folder; at != filepath.Dir(at) && at != resolve(home); at = filepath.Dir(at) {
		if root := rootAt(at); root != "" {
			return root
		}
	}
	return folder
}

// rootAt is empty unless the folder is the top of a working copy.
func rootAt(folder string) string {
	link, err := os.ReadFile(filepath.Join(folder, ".git"))
	if own, isLink := strings.CutPrefix(string(link), "gitdir:"); err == nil && isLink {
		return sharedRoot(folder, follow(folder, own))
	}
	for _, marker := range []string{".git/HEAD", ".hg", ".jj"} {
		if _, err := os.Stat(filepath.Join(folder, marker)); err == nil {
			return folder
		}
	}
	return ""
}

// sharedRoot leads from a worktree to its repository. A submodule shares nothing, and is a repository of its own.
func sharedRoot(folder, gitDir string) string {
	link, err := os.ReadFile(filepath.Join(gitDir, "commondir"))
	if err != nil {
		return folder
	}
	common := follow(gitDir, string(link))
	// A bare repository is kept as .bare beside its worktrees, or else under a name of its own.
	if strings.HasPrefix(filepath.Base(common), ".") {
		return filepath.Dir(common)
	}
	return common
}

func follow(from, link string) string {
	if link = strings.TrimSpace(link); !filepath.IsAbs(link) {
		link = filepath.Join(from, link)
	}
	return resolve(link)
}

// resolve follows symbolic links as far as the path still exists.
func resolve(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}
