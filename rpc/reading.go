package rpc

import (
	"context"

	"condenser/session/readable"
	"condenser/session/withdraw"
)

// This file has the methods by which a person reads a task's record, and corrects it.

type rowParams struct {
	taskParams
	readable.RowRef
}

func (s *server) row(ctx context.Context, p rowParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	nodes, err := readable.Open(ctx, task.Snapshot, p.RowRef)
	return map[string]any{"nodes": append([]readable.Node{}, nodes...)}, err
}

func (s *server) sections(ctx context.Context, p handleParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	sections, err := readable.Sections(task.Snapshot, p.Handle)
	return map[string]any{"sections": append([]readable.Section{}, sections...)}, err
}

func (s *server) correct(ctx context.Context, p withdraw.CorrectParams) (any, error) {
	return s.tasks.Withdrawals.Correct(ctx, p)
}
