package session

import (
	"os"
	"path/filepath"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/repository"
	"condenser/internal/wire"
	"condenser/session/archive"
)

// This file gives a task its project.

// placeIn does nothing to a task that has a folder already.
func placeIn(about *archive.Summary, folder string) {
	if about.Folder == "" && folder != "" {
		about.Folder, about.Project = folder, repository.Root(folder)
	}
}

// placeAsStated takes the folder from a task's first messages, where its client has given none.
// The folder must be on this machine, since agents in different containers all name the same few.
func placeAsStated(c *archive.Change, first []*chat.Message) {
	if c.Before().NodeCount() > 0 || c.Summary().Folder != "" {
		return
	}
	preamble, _ := c.Now().Preamble() // inside a change it can't fail
	if folder := agent.WorkingFolder(wire.Flatten(string(preamble.System)), first); isLocalFolder(folder) {
		placeIn(c.Summary(), folder)
	}
}

func isLocalFolder(path string) bool {
	// On Windows, to look at a path that names a server would call it.
	if !filepath.IsAbs(path) || len(filepath.VolumeName(path)) > len("C:") {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
