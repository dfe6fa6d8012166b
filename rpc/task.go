package rpc

import (
	"context"
	"encoding/json"

	"go.lsp.dev/jsonrpc2"

	"condenser/internal/agent/logs"
	"condenser/rpc/tools"
	"condenser/session/importer"
)

// This file has the task/* methods, which are about a history.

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

type checkpointParams struct {
	taskParams
	Checkpoint string `json:"checkpoint"`
}

func (s *server) checkpoint(_ context.Context, p checkpointParams) (any, error) {
	return s.tasks.Checkpoint(p.TaskID, p.Checkpoint)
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

func (s *server) unpin(_ context.Context, p handleParams) (any, error) {
	return s.tasks.Unpin(p.TaskID, p.Handle)
}

type importParams struct {
	taskParams
	Path string `json:"path"`
}

func (s *server) importLog(ctx context.Context, p importParams) (any, error) {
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

func (s *server) inTerminal(_ context.Context, p terminalParams) (any, error) {
	taskID, err := s.tasks.TaskInTerminal(p.ProcessID)
	return taskParams{taskID}, err
}
