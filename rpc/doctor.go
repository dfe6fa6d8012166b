package rpc

import (
	"context"

	"condenser/gateway/doctor"
	"condenser/internal/slow"
)

func (s *server) runDoctor(ctx context.Context, _ noParams) (any, error) {
	report := s.reportSettings()
	slow.Begin(ctx)
	findings := doctor.Examine(ctx, doctor.Options{Tasks: s.tasks, Mistakes: report.Mistakes})
	return map[string]any{"findings": findings}, nil
}
