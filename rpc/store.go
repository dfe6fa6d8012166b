package rpc

import (
	"context"
	"time"

	"condenser/internal/agent/logs"
	"condenser/internal/slow"
)

// This file has the methods that are about all tasks, and about the logs that could become one.

func (s *server) stats(ctx context.Context, p taskParams) (any, error) {
	slow.Begin(ctx)
	return s.tasks.Stats(p.TaskID)
}

type pruneParams struct {
	OlderThanDays float64  `json:"olderThanDays"`
	DryRun        bool     `json:"dryRun"`
	TaskIDs       []string `json:"taskIds"`
}

func (s *server) prune(_ context.Context, p pruneParams) (any, error) {
	tasks, err := s.tasks.Expiry.Prune(time.Duration(min(p.OlderThanDays, 36500)*24*float64(time.Hour)), p.DryRun, p.TaskIDs)
	return map[string]any{"tasks": tasks}, err
}

func (s *server) findLogs(ctx context.Context, _ noParams) (any, error) {
	slow.Begin(ctx)
	return map[string]any{"logs": append([]logs.Found{}, logs.Find()...)}, nil
}
