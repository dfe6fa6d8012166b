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
	socket := s.socketFor(p)
	if !runs.IsLive(socket) {
		return s.tasks.Condense(ctx, p.CondenseParams)
	}
	slow.Begin(ctx)
	return s.tasks.CondenseElsewhere(p.CondenseParams, func() (report.Condensation, error) {
		return runs.Condense.Run(ctx, s.tasks, socket, p.CondenseParams)
	})
}

func (s *server) preview(ctx context.Context, p condenseParams) (any, error) {
	return runs.Preview.Run(ctx, s.tasks, s.socketFor(p), p.CondenseParams)
}

// socketFor is empty if this process is to do the work.
func (s *server) socketFor(p condenseParams) string {
	if !p.InRun {
		return ""
	}
	return s.tasks.ControlOf(p.TaskID)
}

func (s *server) handoff(ctx context.Context, p taskParams) (any, error) {
	text, err := s.tasks.Handoff(ctx, p.TaskID)
	return map[string]string{"text": text}, err
}

func (s *server) cancelSummary(ctx context.Context, p taskParams) (any, error) {
	if socket := s.tasks.ControlOf(p.TaskID); runs.IsLive(socket) {
		if _, err := runs.Cancel.Run(ctx, s.tasks, socket, p.TaskID); err != nil {
			return nil, err
		}
	}
	return s.tasks.Cancel(ctx, p.TaskID)
}
