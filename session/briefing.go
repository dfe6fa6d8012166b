package session

import (
	"slices"
	"time"

	"condenser/condense"
	"condenser/experiments"
	"condenser/session/archive"
	"condenser/session/memory"
	"condenser/session/recall"
)

// This file gives a task what its project remembers, while projectMemory is on.

// briefing words a project for a task of it. It takes no task's lock, and does without what it can't read at once.
func (m *Manager) briefing(project archive.Project, forTask string) string {
	const patience = 200 * time.Millisecond
	tasks, _ := m.tasksOf(project.Root)
	tasks = slices.DeleteFunc(tasks, func(task archive.Summary) bool { return task.TaskID == forTask })
	return memory.Briefing(project.Pins, tasks, func(taskID string) (*archive.Snapshot, error) { return m.folder.File(taskID).Look(patience) })
}

// remembers reports whether a task gets its project's memory. A sub-agent is told what it needs by its parent.
func remembers(settings experiments.Settings, task archive.Summary) bool {
	return settings.ProjectMemory && task.Project != "" && task.Parent == ""
}

// briefingFor is empty for a task that gets none.
func (t *task) briefingFor(settings experiments.Settings, about archive.Summary) string {
	if !remembers(settings, about) {
		return ""
	}
	project, err := t.m.folder.Project(about.Project)
	if err != nil {
		t.Report(err.Error())
	}
	return t.m.briefing(project, t.id)
}

// brief opens a new task's context with its briefing, unless the window is too small for that.
func (t *task) brief(s *archive.Snapshot) (*archive.Snapshot, error) {
	if !s.IsNew() || s.Briefing() != "" || s.IsHosted() || t.budget(s).RoomForRecall(recall.MostTokens, 0) < memory.MostTokens {
		return s, nil
	}
	text := t.briefingFor(t.m.SettingsOf(s).Settings, s.Summary())
	if text == "" {
		return s, nil
	}
	return t.update(archive.MayHold, func(c *archive.Change) error {
		if c.Now().IsNew() {
			c.Brief(text)
		}
		return nil
	})
}

// projectPins go into each of a task's condensations, as they are then.
func (m *Manager) projectPins(s *archive.Snapshot) []condense.Pin {
	if !remembers(m.SettingsOf(s).Settings, s.Summary()) {
		return nil
	}
	project, _ := m.folder.Project(s.Summary().Project) // the user is told when the next task starts
	return memory.ForCondensing(project)
}
