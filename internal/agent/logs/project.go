package logs

import (
	"os"
	"path/filepath"
	"strings"

	"condenser/internal/agent"
	"condenser/internal/wire"
)

// WorkingFolder is where the agent worked, by the log's own field, or else by what the agent's host told the model.
func (l *Log) WorkingFolder() string {
	const opening = 8
	if l.Folder != "" {
		return l.Folder
	}
	messages, _ := l.Format.ParseAll(l.Messages[:min(len(l.Messages), opening)]) // the reader has parsed them
	return agent.WorkingFolder(wire.Flatten(string(l.System)), messages)
}

// WorkingFolder is where the log's agent worked, or empty. It reads all of the log only if its start doesn't say.
func (f Found) WorkingFolder() string {
	const start = 256 << 10
	if f.FolderFile != "" {
		text, _ := os.ReadFile(filepath.Join(filepath.Dir(f.Path), f.FolderFile))
		return strings.TrimSpace(string(text))
	}
	head, _ := loadPart(f.Path, 0, start)
	log, err := Read(head)
	if err != nil && f.Bytes > start {
		log, err = ReadFile(f.Path)
	}
	if err != nil {
		return ""
	}
	return log.WorkingFolder()
}

// Read reads the log, with what its place says of it.
func (f Found) Read() (*Log, error) {
	data, err := Load(f.Path)
	if err != nil {
		return nil, err
	}
	log, err := Read(data)
	if err == nil && f.FolderFile != "" {
		log.Folder = f.WorkingFolder()
	}
	return log, err
}
