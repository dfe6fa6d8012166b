package rpc

import (
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"

	"condenser/session"
)

// commands take a task's id and, for compress-now, a focus.
var commands = []string{"compress-disable", "compress-enable", "compress-now", "compress-status"}

type commandParams struct {
	Command   string
	Arguments []string
}

func (s *server) executeCommand(ctx context.Context, p commandParams) (any, error) {
	if !slices.Contains(commands, p.Command) || len(p.Arguments) == 0 {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "cannot run %q: give one of %v, with a task's id as its argument", p.Command, commands)
	}
	taskID, focus := p.Arguments[0], append(p.Arguments, "")[1]
	switch p.Command {
	case "compress-now":
		return s.tasks.Condense(ctx, session.CondenseParams{TaskID: taskID, Focus: focus})
	case "compress-status":
		return s.tasks.Status(taskID)
	}
	return s.tasks.SetPaused(taskID, p.Command == "compress-disable")
}
