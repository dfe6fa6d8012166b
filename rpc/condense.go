package rpc

import (
	"context"
	"slices"

	"condenser/gateway/runs"
	"condenser/session"
)

type condenseParams struct {
	session.CondenseParams
	progressParams
	// InRun leaves the work to a live `condenser run` that serves the task, which alone has the agent's key.
	InRun bool `json:"inRun"`
}

func (s *server) condense(ctx context.Context, p condenseParams) (session.Condensation, error) {
	defer s.track(p.TaskID, p.WorkDoneToken)()
	if p.InRun {
		for _, run := range runs.List(s.options.DataDir) {
			if slices.Contains(run.Tasks, p.TaskID) && run.Live() {
				session.Slow(ctx)
				return run.Remote().Condense(ctx, p.CondenseParams)
			}
		}
	}
	return s.tasks.Condense(ctx, p.CondenseParams)
}
