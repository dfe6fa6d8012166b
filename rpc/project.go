package rpc

import (
	"context"

	"condenser/session"
)

// This file has the methods that are about a project's memory.

func (s *server) project(ctx context.Context, p session.ProjectParams) (any, error) {
	return s.tasks.Project(ctx, p)
}

func (s *server) projectPins(_ context.Context, p session.ProjectParams) (any, error) {
	pins, err := s.tasks.ProjectPins(p)
	return map[string]any{"pins": pins}, err
}

func (s *server) pinToProject(ctx context.Context, p session.ProjectPinParams) (any, error) {
	return s.tasks.PinToProject(ctx, p)
}

type projectUnpinParams struct {
	session.ProjectParams
	Handle string `json:"handle"`
}

func (s *server) unpinFromProject(ctx context.Context, p projectUnpinParams) (any, error) {
	return s.tasks.UnpinFromProject(ctx, p.ProjectParams, p.Handle)
}

type privateParams struct {
	taskParams
	Private bool `json:"private"`
}

func (s *server) setPrivate(_ context.Context, p privateParams) (any, error) {
	if err := s.tasks.SetPrivate(p.TaskID, p.Private); err != nil {
		return nil, err
	}
	return s.tasks.Status(p.TaskID)
}
