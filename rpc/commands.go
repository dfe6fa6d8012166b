package rpc

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"go.lsp.dev/jsonrpc2"

	"condenser/session"
)

// commands take a task's id and, for compress-now, a focus.
var commands = map[string]func(ctx context.Context, m *session.Manager, taskID, focus string) (any, error){
	"compress-now": func(ctx context.Context, m *session.Manager, taskID, focus string) (any, error) {
		return m.Condense(ctx, session.CondenseParams{TaskID: taskID, Focus: focus})
	},
	"compress-status": func(_ context.Context, m *session.Manager, taskID, _ string) (any, error) { return m.Status(taskID) },
	"compress-disable": func(_ context.Context, m *session.Manager, taskID, _ string) (any, error) {
		return m.SetPaused(taskID, true)
	},
	"compress-enable": func(_ context.Context, m *session.Manager, taskID, _ string) (any, error) {
		return m.SetPaused(taskID, false)
	},
}

func commandNames() []string { return slices.Sorted(maps.Keys(commands)) }

type commandParams struct {
	Command   string
	Arguments []string
	progressParams
}

func (s *server) executeCommand(ctx context.Context, p commandParams) (any, error) {
	command, known := commands[p.Command]
	if !known || len(p.Arguments) == 0 {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "cannot run %s: give one of %v, with a task's id as its argument", strconv.Quote(p.Command), commandNames())
	}
	defer s.track(p.Arguments[0], p.WorkDoneToken)()
	return command(ctx, s.tasks, p.Arguments[0], append(p.Arguments, "")[1])
}
