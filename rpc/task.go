package rpc

import (
	"context"
	"encoding/json"

	"go.lsp.dev/jsonrpc2"

	"condenser/internal/agent/logs"
	"condenser/internal/slow"
	"condenser/rpc/tools"
	"condenser/session"
	"condenser/session/importer"
	"condenser/session/recall"
	"condenser/session/withdraw"
)

// This file has the task/* methods, which are about a history.

func (s *server) open(_ context.Context, p session.OpenParams) (any, error) { return s.tasks.Open(p) }

func (s *server) append(_ context.Context, p session.AppendParams) (any, error) {
	return s.tasks.Append(p)
}

type syncParams struct {
	taskParams
	Messages []json.RawMessage `json:"messages"`
	Usage    json.RawMessage   `json:"usage"`
}

func (s *server) sync(_ context.Context, p syncParams) (any, error) {
	if p.Messages == nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "messages is missing: send the whole history")
	}
	return s.tasks.Sync(p.TaskID, p.Messages, p.Usage)
}

func (s *server) history(ctx context.Context, p taskParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	messages, err := task.Originals()
	return withMessages(struct{}{}, messages, err)
}

type checkpointParams struct {
	taskParams
	Checkpoint string `json:"checkpoint"`
}

func (s *server) checkpoint(_ context.Context, p checkpointParams) (any, error) {
	return s.tasks.Checkpoint(p.TaskID, p.Checkpoint)
}

func (s *server) rewind(_ context.Context, p session.RewindParams) (any, error) {
	return s.tasks.Rewind(p)
}

func (s *server) branches(ctx context.Context, p taskParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	branches, err := task.Branches(ctx)
	return map[string]any{"branches": branches}, err
}

type outlineParams struct {
	taskParams
	Branch   string `json:"branch"`
	Readable bool   `json:"readable"`
}

func (s *server) outline(ctx context.Context, p outlineParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	if p.Readable {
		return task.ReadableOutline(ctx, p.Branch)
	}
	return task.Outline(ctx, p.Branch)
}

func (s *server) search(ctx context.Context, p recall.SearchParams) (any, error) {
	return s.tasks.Recall.Search(ctx, p)
}

func (s *server) read(ctx context.Context, p recall.ReadParams) (any, error) {
	return s.tasks.Recall.Read(ctx, p)
}

type toolParams struct {
	// The task, if given, is the only one that the call may reach.
	taskParams
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func (s *server) callTool(ctx context.Context, p toolParams) (any, error) {
	agent := tools.Agent{Tasks: s.tasks}
	if p.TaskID != "" {
		agent = tools.InTask(s.tasks, p.TaskID)
	}
	return agent.Call(ctx, p.Name, p.Arguments)
}

type pinParams struct {
	taskParams
	Handle string `json:"handle"`
	Note   string `json:"note"`
}

func (s *server) pin(_ context.Context, p pinParams) (any, error) {
	return s.tasks.Pin(p.TaskID, p.Handle, p.Note)
}

type handleParams struct {
	taskParams
	Handle string `json:"handle"`
}

func (s *server) unpin(_ context.Context, p handleParams) (any, error) {
	return s.tasks.Unpin(p.TaskID, p.Handle)
}

func (s *server) drop(ctx context.Context, p withdraw.DropParams) (any, error) {
	return s.tasks.Withdrawals.Drop(ctx, p)
}

func (s *server) undrop(ctx context.Context, p handleParams) (any, error) {
	return s.tasks.Withdrawals.Undrop(ctx, p.TaskID, p.Handle)
}

func (s *server) erase(ctx context.Context, p handleParams) (any, error) {
	return s.tasks.Withdrawals.Erase(ctx, p.TaskID, p.Handle)
}

type exportParams struct {
	taskParams
	As string `json:"as"`
}

func (s *server) export(ctx context.Context, p exportParams) (any, error) {
	task, err := s.tasks.View(ctx, p.TaskID)
	if err != nil {
		return nil, err
	}
	text, err := task.Export(ctx, p.As)
	return map[string]string{"text": text}, err
}

type importParams struct {
	taskParams
	Path string `json:"path"`
}

func (s *server) importLog(ctx context.Context, p importParams) (any, error) {
	slow.Begin(ctx)
	log, err := logs.ReadFile(p.Path)
	if err != nil {
		return nil, err
	}
	imported, err := s.tasks.Importer.Import(ctx, p.TaskID, log)
	return struct {
		importer.Imported
		Warnings []string `json:"warnings"`
	}{imported, append(append([]string{}, log.Warnings...), imported.Warnings...)}, err
}

func (s *server) list(context.Context, noParams) (any, error) { return s.tasks.List() }

func (s *server) delete(_ context.Context, p taskParams) (any, error) {
	return nil, s.tasks.Delete(p.TaskID)
}

type terminalParams struct {
	ProcessID int `json:"processId"`
}

func (s *server) inTerminal(ctx context.Context, p terminalParams) (any, error) {
	slow.Begin(ctx)
	taskID, err := s.tasks.TaskInTerminal(p.ProcessID)
	return taskParams{taskID}, err
}
