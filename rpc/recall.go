package rpc

import (
	"context"
	"encoding/json"

	"condenser/rpc/tools"
	"condenser/session"
)

func (s *server) search(ctx context.Context, params session.SearchParams) (session.Found, error) {
	return s.tasks.Search(ctx, params)
}

func (s *server) read(ctx context.Context, params session.ReadParams) (session.Page, error) {
	return s.tasks.Read(ctx, params)
}

func (s *server) prepare(ctx context.Context, params struct {
	session.PrepareParams
	progressParams
	Messages []json.RawMessage `json:"messages"`
}) (any, error) {
	params.History = session.NewResent(params.Messages)
	defer s.track(params.TaskID, params.WorkDoneToken)()
	return contextResult(s.tasks.PrepareTurn(ctx, params.PrepareParams))
}

type outlineParams struct {
	TaskID string `json:"taskId"`
	Branch string `json:"branch"`
}

func (s *server) outline(ctx context.Context, params outlineParams) (session.Outline, error) {
	return s.tasks.Outline(ctx, params.TaskID, params.Branch)
}

func listBranches(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
	branches, err := m.Branches(ctx, p.TaskID)
	return map[string]any{"branches": branches}, err
}

func rewind(_ context.Context, m *session.Manager, p taskParams) (any, error) {
	if p.Handle != "" {
		return m.RewindTo(p.TaskID, p.Handle)
	}
	return m.Rewind(p.TaskID, p.Checkpoint, p.Length)
}

type toolParams struct {
	// TaskID, if given, is the only task that the call may reach.
	TaskID    string          `json:"taskId"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func (s *server) callTool(ctx context.Context, params toolParams) (tools.Result, error) {
	agent := tools.Agent{Tasks: s.tasks}
	if params.TaskID != "" {
		agent = tools.InTask(s.tasks, params.TaskID)
	}
	return agent.Call(ctx, params.Name, params.Arguments)
}
