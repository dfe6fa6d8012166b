package rpc

import (
	"context"

	"condenser/session/projects"
)

// This file has the methods that are about a project's memory.

func (s *server) projectPins(_ context.Context, p projects.ProjectParams) (any, error) {
	pins, err := s.tasks.Projects.Pins(p)
	return map[string]any{"pins": pins}, err
}

type projectUnpinParams struct {
	projects.ProjectParams
	Handle string `json:"handle"`
}

func (s *server) unpinFromProject(ctx context.Context, p projectUnpinParams) (any, error) {
	return s.tasks.Projects.Unpin(ctx, p.ProjectParams, p.Handle)
}

type privateParams struct {
	taskParams
	Private bool `json:"private"`
}

func (s *server) setPrivate(_ context.Context, p privateParams) (any, error) {
	if _, err := s.tasks.SetPrivate(p.TaskID, p.Private); err != nil {
		return nil, err
	}
	return s.tasks.Status(p.TaskID)
}
