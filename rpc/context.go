package rpc

import (
	"context"
	"encoding/json"

	"condenser/gateway/runs"
	"condenser/internal/slow"
	"condenser/session"
	"condenser/session/report"
)

// This file has the context/* methods, which are about what is sent.

func (s *server) prepare(ctx context.Context, p session.PrepareParams) (any, error) {
	return contextResult(s.tasks.Prepare(ctx, p))
}

type overflowParams struct {
	taskParams
	// Error is the provider's, as its text or as its JSON body.
	Error json.RawMessage `json:"error"`
}

func (s *server) overflow(ctx context.Context, p overflowParams) (any, error) {
	text := string(p.Error)
	_ = json.Unmarshal(p.Error, &text)
	return contextResult(s.tasks.Overflow(ctx, p.TaskID, text))
}

func contextResult(sent session.Context, err error) (any, error) {
	messages := sent.Messages
	sent.Messages = nil
	return withMessages(sent, messages, err)
}

type condenseParams struct {
	session.CondenseParams
	// InRun leaves the work to the live process that serves the task, which alone can call the agent's model.
	InRun bool `json:"inRun"`
}

func (s *server) condense(ctx context.Context, p condenseParams) (any, error) {
	if other := s.serving(ctx, p.TaskID, p.InRun); other != nil {
		return s.tasks.CondenseElsewhere(p.CondenseParams, func() (report.Condensation, error) { return other.Condense(ctx, p.CondenseParams) })
	}
	return s.tasks.Condense(ctx, p.CondenseParams)
}

func (s *server) preview(ctx context.Context, p condenseParams) (any, error) {
	if other := s.serving(ctx, p.TaskID, p.InRun); other != nil {
		return other.Preview(ctx, p.CondenseParams)
	}
	return s.tasks.Preview(ctx, p.CondenseParams)
}

// serving is nil if this process is to do the work.
func (s *server) serving(ctx context.Context, taskID string, isWanted bool) (other runs.Tasks) {
	if isWanted {
		other = runs.Serving(s.tasks, taskID)
	}
	if other != nil {
		slow.Begin(ctx)
	}
	return other
}

func (s *server) handoff(ctx context.Context, p taskParams) (any, error) {
	text, err := s.tasks.Handoff(ctx, p.TaskID)
	return map[string]string{"text": text}, err
}

func (s *server) cancelSummary(ctx context.Context, p taskParams) (any, error) {
	if other := s.serving(ctx, p.TaskID, true); other != nil {
		if _, err := other.Cancel(ctx, p.TaskID); err != nil {
			return nil, err
		}
	}
	return s.tasks.Cancel(ctx, p.TaskID)
}
