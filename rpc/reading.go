package rpc

import (
	"context"

	"condenser/session"
	"condenser/session/readable"
)

// This file has the methods by which a person reads a task's record, and corrects it.

type rowParams struct {
	taskParams
	readable.RowRef
}

func (s *server) row(ctx context.Context, p rowParams) (any, error) {
	nodes, err := s.tasks.Row(ctx, p.TaskID, p.RowRef)
	return map[string]any{"nodes": append([]readable.Node{}, nodes...)}, err
}

func (s *server) sections(ctx context.Context, p handleParams) (any, error) {
	sections, err := s.tasks.Sections(ctx, p.TaskID, p.Handle)
	return map[string]any{"sections": append([]readable.Section{}, sections...)}, err
}

func (s *server) correct(ctx context.Context, p session.CorrectParams) (any, error) {
	return s.tasks.Correct(ctx, p)
}
