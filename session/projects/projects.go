// Package projects gives tasks what their project remembers while projectMemory is on, and lets the user see and change that.
//
// It reads tasks as snapshots, and writes only a project's pins. It has no locks. Package memory has the wording.
package projects

import (
	"time"

	"condenser/condense"
	"condenser/experiments"
	"condenser/session/archive"
	"condenser/session/memory"
	"condenser/session/recall"
)

// Tasks is what a Memory needs of the tasks. Snapshot takes a task's lock.
type Tasks interface {
	Snapshot(taskID string) (*archive.Snapshot, error)
	Settings(folder string) experiments.Settings
	SettingsOf(*archive.Snapshot) *experiments.Resolution
}

// Memory is that of all projects in a data folder.
type Memory struct {
	Folder  archive.Folder
	Indexes recall.Indexes
	Tasks   Tasks
}

// Remembers reports whether a task gets its project's memory. A sub-agent is told what it needs by its parent.
func Remembers(settings experiments.Settings, task archive.Summary) bool {
	return settings.ProjectMemory && task.Project != "" && task.Parent == ""
}

// RecalledBy is the project whose other tasks a task recalls, or is empty.
func (m Memory) RecalledBy(s *archive.Snapshot) string {
	if !Remembers(m.Tasks.SettingsOf(s).Settings, s.Summary()) {
		return ""
	}
	return s.Summary().Project
}

// Briefing is what a new task starts with. It is empty for one that gets none, and holds what could be read beside an error.
func (m Memory) Briefing(settings experiments.Settings, task archive.Summary) (string, error) {
	if !Remembers(settings, task) {
		return "", nil
	}
	project, err := m.Folder.Project(task.Project)
	return m.briefing(project, task.TaskID), err
}

// briefing words a project for a task of it. It takes no task's lock, and does without what it can't read at once.
func (m Memory) briefing(project archive.Project, forTask string) string {
	const patience = 200 * time.Millisecond
	tasks, _ := m.Indexes.Tasks(func(task archive.Summary) bool { return task.Project == project.Root && task.TaskID != forTask })
	return memory.Briefing(project.Pins, tasks, func(taskID string) (*archive.Snapshot, error) { return m.Folder.File(taskID).Look(patience) })
}

// PinsFor go into each of a task's condensations, as they are then.
func (m Memory) PinsFor(s *archive.Snapshot) []condense.Pin {
	if !Remembers(m.Tasks.SettingsOf(s).Settings, s.Summary()) {
		return nil
	}
	project, _ := m.Folder.Project(s.Summary().Project) // the user is told when the next task starts
	return memory.ForCondensing(project)
}
