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

type prepareParams struct {
	session.PrepareParams
	progressParams
}

func (s *server) prepare(ctx context.Context, p prepareParams) (any, error) {
	defer s.track(p.TaskID, p.WorkDoneToken)()
	return contextResult(s.tasks.Prepare(ctx, p.PrepareParams))
}

type overflowParams struct {
	taskParams
	progressParams
	// Error is the provider's, as its text or as its JSON body.
	Error json.RawMessage `json:"error"`
}

func (s *server) overflow(ctx context.Context, p overflowParams) (any, error) {
	defer s.track(p.TaskID, p.WorkDoneToken)()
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
	progressParams
	// InRun leaves the work to the live process that serves the task, which alone can call the agent's model.
	InRun bool `json:"inRun"`
}

func (s *server) condense(ctx context.Context, p condenseParams) (any, error) {
	defer s.track(p.TaskID, p.WorkDoneToken)()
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

type sentParams struct {
	taskParams
	As     string `json:"as"`
	Handle string `json:"handle"`
}

func (s *server) sent(ctx context.Context, p sentParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	return task.Sent(p.As, p.Handle)
}

func (s *server) cuts(ctx context.Context, p taskParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	return map[string]any{"cuts": task.Cuts()}, nil
}

func (s *server) cancelSummary(ctx context.Context, p taskParams) (any, error) {
	if other := s.serving(ctx, p.TaskID, true); other != nil {
		if _, err := other.Cancel(ctx, p.TaskID); err != nil {
			return nil, err
		}
	}
	return s.tasks.Cancel(ctx, p.TaskID)
}

func (s *server) undo(_ context.Context, p taskParams) (any, error) { return s.tasks.Undo(p.TaskID) }

func (s *server) status(_ context.Context, p taskParams) (any, error) {
	return s.tasks.Status(p.TaskID)
}
