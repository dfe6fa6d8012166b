package projects

import (
	"context"
	"errors"
	"fmt"

	"condenser/internal/repository"
	"condenser/internal/slow"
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

func (m Memory) rootOf(p ProjectParams) (string, error) {
	if p.TaskID == "" && p.Project == "" {
		return "", errors.New("no project is named: give a folder or a task")
	}
	if p.TaskID == "" || (p.Project != "" && !m.Folder.File(p.TaskID).Exists()) {
		return repository.Root(p.Project), nil
	}
	s, err := m.Tasks.Snapshot(p.TaskID)
	if err != nil {
		return "", err
	}
	if s.Summary().Project == "" {
		return "", fmt.Errorf("task %q belongs to no project, as its folder is not known: name a folder", p.TaskID)
	}
	return s.Summary().Project, nil
}

// Show gives a project's memory.
func (m Memory) Show(ctx context.Context, p ProjectParams) (report.Project, error) {
	root, err := m.rootOf(p)
	if err != nil {
		return report.Project{}, err
	}
	slow.Begin(ctx)
	stored, err := m.Folder.Project(root)
	return report.Project{Root: root, Pins: stored.Pins, Briefing: m.briefing(stored, ""), ProjectMemory: m.Tasks.Settings(root).ProjectMemory}, err
}

// Pins reads no task, and so is quicker than Show.
func (m Memory) Pins(p ProjectParams) ([]archive.ProjectPin, error) {
	root, err := m.rootOf(p)
	if err != nil {
		return nil, err
	}
	stored, err := m.Folder.Project(root)
	return append([]archive.ProjectPin{}, stored.Pins...), err
}

// PinParams has a note, or the handle of the task's message or pin whose words are to be one.
type PinParams struct {
	ProjectParams
	Note   string `json:"note,omitempty"`
	Handle string `json:"handle,omitempty"`
}

// Pin gives every task of a project a note.
func (m Memory) Pin(ctx context.Context, p PinParams) (report.Project, error) {
	pin := archive.ProjectPin{Note: p.Note}
	if p.Handle != "" {
		s, err := m.Tasks.Snapshot(p.TaskID)
		if err != nil {
			return report.Project{}, err
		}
		if pin, err = memory.PinFrom(s, p.Handle); err != nil {
			return report.Project{}, err
		}
	}
	return m.change(ctx, p.ProjectParams, func(project *archive.Project) error { return memory.AddPin(project, pin) })
}

// Unpin removes a project's pin.
func (m Memory) Unpin(ctx context.Context, p ProjectParams, handle string) (report.Project, error) {
	return m.change(ctx, p, func(project *archive.Project) error { return memory.RemovePin(project, handle) })
}

func (m Memory) change(ctx context.Context, p ProjectParams, edit func(*archive.Project) error) (report.Project, error) {
	root, err := m.rootOf(p)
	if err == nil {
		err = m.Folder.UpdateProject(root, edit)
	}
	if err != nil {
		return report.Project{}, err
	}
	return m.Show(ctx, p)
}
