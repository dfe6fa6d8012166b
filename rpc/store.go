package rpc

import (
	"context"

	"condenser/internal/agent/logs"
)

// This file has the methods that are about all tasks, and about the logs that could become one.

type pruneParams struct {
	OlderThanDays float64  `json:"olderThanDays"`
	DryRun        bool     `json:"dryRun"`
	TaskIDs       []string `json:"taskIds"`
}

func (s *server) prune(_ context.Context, p pruneParams) (any, error) {
	tasks, err := s.tasks.Expiry.Prune(p.OlderThanDays, p.DryRun, p.TaskIDs)
	return map[string]any{"tasks": tasks}, err
}

func findLogs(context.Context, noParams) (any, error) {
	return map[string]any{"logs": append([]logs.Found{}, logs.Find()...)}, nil
}
