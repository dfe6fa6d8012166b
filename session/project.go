package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"condenser/internal/repository"
	"condenser/session/archive"
	"condenser/session/memory"
	"condenser/session/report"
)

// This file has what the user can see and change of a project's memory.

// ProjectParams names a project by a folder in it, or by one of its tasks. A task that is stored counts first.
type ProjectParams struct {
	Project string `json:"project,omitempty"`
	TaskID  string `json:"taskId,omitempty"`
}

func (m *Manager) rootOf(p ProjectParams) (string, error) {
	if p.TaskID == "" && p.Project == "" {
		return "", errors.New("no project is named: give a folder or a task")
	}
	if p.TaskID == "" || (p.Project != "" && !m.folder.File(p.TaskID).Exists()) {
		return repository.Root(p.Project), nil
	}
	s, err := m.Snapshot(p.TaskID)
	if err != nil {
		return "", err
	}
	if s.Summary().Project == "" {
		return "", fmt.Errorf("task %q belongs to no project, as its folder is not known: name a folder", p.TaskID)
	}
	return s.Summary().Project, nil
}

// Project shows a project's memory.
func (m *Manager) Project(ctx context.Context, p ProjectParams) (report.Project, error) {
	root, err := m.rootOf(p)
	if err != nil {
		return report.Project{}, err
	}
	Slow(ctx)
	stored, err := m.folder.Project(root)
	return report.Project{Root: root, Pins: stored.Pins, Briefing: m.briefing(stored, ""), ProjectMemory: m.Settings(root).ProjectMemory}, err
}

// ProjectPins reads no task, and so is quicker than Project.
func (m *Manager) ProjectPins(p ProjectParams) ([]archive.ProjectPin, error) {
	root, err := m.rootOf(p)
	if err != nil {
		return nil, err
	}
	stored, err := m.folder.Project(root)
	return append([]archive.ProjectPin{}, stored.Pins...), err
}

// ProjectPinParams has a note, or the handle of the task's message or pin whose words are to be one.
type ProjectPinParams struct {
	ProjectParams
	Note   string `json:"note,omitempty"`
	Handle string `json:"handle,omitempty"`
}

// PinToProject gives every task of a project a note.
func (m *Manager) PinToProject(ctx context.Context, p ProjectPinParams) (report.Project, error) {
	from := ""
	if p.Handle != "" {
		s, err := m.Snapshot(p.TaskID)
		if err != nil {
			return report.Project{}, err
		}
		if p.Note, err = memory.WordsOf(s, p.Handle); err != nil {
			return report.Project{}, err
		}
		from = p.TaskID + "/" + p.Handle
	}
	return m.changeProject(ctx, p.ProjectParams, func(project *archive.Project) error { return memory.AddPin(project, p.Note, from) })
}

// UnpinFromProject removes a project's pin.
func (m *Manager) UnpinFromProject(ctx context.Context, p ProjectParams, handle string) (report.Project, error) {
	return m.changeProject(ctx, p, func(project *archive.Project) error { return memory.RemovePin(project, handle) })
}

func (m *Manager) changeProject(ctx context.Context, p ProjectParams, edit func(*archive.Project) error) (report.Project, error) {
	root, err := m.rootOf(p)
	if err == nil {
		err = m.folder.UpdateProject(root, edit)
	}
	if err != nil {
		return report.Project{}, err
	}
	return m.Project(ctx, p)
}

// SetPrivate keeps a task and its sub-agents' tasks out of their project's memory, or lets them in again.
func (m *Manager) SetPrivate(taskID string, isPrivate bool) error {
	listing, err := m.List()
	for family := []string{taskID}; len(family) > 0 && err == nil; family = family[1:] {
		_, err = m.change(family[0], func(_ *task, c *archive.Change) error {
			c.Summary().Private = isPrivate
			return nil
		})
		listing.Tasks = slices.DeleteFunc(listing.Tasks, func(task archive.Listed) bool {
			if task.Parent == family[0] {
				family = append(family, task.TaskID)
			}
			return task.Parent == family[0]
		})
	}
	return err
}

// peek is a task's summary, or zero. It takes no task's lock.
func (m *Manager) peek(taskID string) archive.Summary {
	const patience = 10 * time.Second
	summary, _, _ := m.folder.File(taskID).Peek(patience)
	return summary
}

// SetPrivateInAgent is SetPrivate for a plugin's task, which need not have begun.
func (m *Manager) SetPrivateInAgent(c Conversation, isPrivate bool) error {
	if !m.folder.File(c.TaskID).Exists() {
		return m.changeHosted(c, func(change *archive.Change) { change.Summary().Private = isPrivate })
	}
	return m.SetPrivate(c.TaskID, isPrivate)
}
