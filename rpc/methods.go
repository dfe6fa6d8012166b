package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/internal/slow"
	"condenser/session"
	"condenser/session/report"
)

type method func(ctx context.Context, params []byte) (any, error)

// embeddedType matches the Go names that the decoder puts into a field's path.
var embeddedType = regexp.MustCompile(`\w+Params\.`)

// typed decodes a method's params.
func typed[P, R any](fn func(context.Context, P) (R, error)) method {
	return func(ctx context.Context, raw []byte) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
				field := embeddedType.ReplaceAllString(wrong.Field, "")
				return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s must not be a JSON %s: see the method's params in docs/protocol.md", field, wrong.Value)
			}
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "params must be a JSON object: see docs/protocol.md")
		}
		return fn(ctx, params)
	}
}

// taskParams are those of a method that takes only a task, handleParams of one that takes a handle too, and noParams of one that takes nothing.
type (
	taskParams struct {
		TaskID string `json:"taskId"`
	}
	handleParams struct {
		taskParams
		Handle string `json:"handle"`
	}
	noParams struct{}
)

func (p taskParams) taskID() string { return p.TaskID }

// quick is typed for a call that can't be cancelled.
func quick[P, R any](fn func(P) (R, error)) method {
	return typed(func(_ context.Context, p P) (R, error) { return fn(p) })
}

func onTask[R any](fn func(taskID string) (R, error)) method {
	return quick(func(p taskParams) (R, error) { return fn(p.TaskID) })
}

func onHandle[R any](fn func(ctx context.Context, taskID, handle string) (R, error)) method {
	return typed(func(ctx context.Context, p handleParams) (R, error) { return fn(ctx, p.TaskID, p.Handle) })
}

// onView is typed for a method that only reads its task.
func onView[P interface{ taskID() string }](tasks *session.Manager, fn func(context.Context, report.Task, P) (any, error)) method {
	return typed(func(ctx context.Context, p P) (any, error) {
		task, err := tasks.View(ctx, p.taskID())
		if err != nil {
			return nil, err
		}
		return fn(ctx, task, p)
	})
}

// slowly lets later calls pass a method from its start.
func slowly(run method) method {
	return func(ctx context.Context, params []byte) (any, error) {
		slow.Begin(ctx)
		return run(ctx, params)
	}
}

func (s *server) listMethods() map[string]method {
	tasks := s.tasks
	return map[string]method{
		protocol.MethodInitialize:  typed(s.initialize),
		protocol.MethodInitialized: func(context.Context, []byte) (any, error) { return nil, nil },
		protocol.MethodShutdown:    s.shutdown,

		protocol.MethodWorkspaceDidChangeConfiguration: quick(func(p settingsChange) (any, error) {
			s.changeSettings(p)
			return nil, nil
		}),
		protocol.MethodWorkspaceExecuteCommand: s.withProgress(typed(s.executeCommand)),

		"task/open":       quick(tasks.Open),
		"task/append":     quick(tasks.Append),
		"task/sync":       typed(s.sync),
		"task/history":    onView(tasks, history),
		"task/checkpoint": typed(s.checkpoint),
		"task/rewind":     quick(tasks.Rewind),
		"task/branches":   onView(tasks, branches),
		"task/outline":    onView(tasks, outline),
		"task/search":     typed(tasks.Recall.Search),
		"task/read":       typed(tasks.Recall.Read),
		"task/callTool":   typed(s.callTool),
		"task/pin":        typed(s.pin),
		"task/unpin":      typed(s.unpin),
		"task/drop":       typed(tasks.Withdrawals.Drop),
		"task/undrop":     onHandle(tasks.Withdrawals.Undrop),
		"task/erase":      onHandle(tasks.Withdrawals.Erase),
		"task/row":        onView(tasks, row),
		"task/sections":   onView(tasks, sections),
		"task/correct":    typed(tasks.Withdrawals.Correct),
		"task/export":     onView(tasks, export),
		"task/import":     slowly(typed(s.importLog)),
		"task/list":       typed(s.list),
		"task/inTerminal": slowly(typed(s.inTerminal)),
		"task/delete":     typed(s.delete),
		"task/setPrivate": typed(s.setPrivate),

		"project/get":   typed(tasks.Projects.Show),
		"project/pins":  typed(s.projectPins),
		"project/pin":   typed(tasks.Projects.Pin),
		"project/unpin": typed(s.unpinFromProject),

		"context/prepare":  s.withProgress(typed(s.prepare)),
		"context/overflow": s.withProgress(typed(s.overflow)),
		"context/condense": s.withProgress(typed(s.condense)),
		"context/preview":  typed(s.preview),
		"context/handoff":  typed(s.handoff),
		"context/sent":     onView(tasks, sent),
		"context/cuts":     onView(tasks, cuts),
		"context/cancel":   typed(s.cancelSummary),
		"context/undo":     onTask(tasks.Undo),
		"context/status":   onTask(tasks.Status),

		"plugin/follow":  typed(s.follow),
		"plugin/compact": typed(s.plugins.Compact),
		"plugin/prompt":  typed(s.plugins.Prompt),
		"plugin/command": typed(s.slashCommand),

		"store/stats":       slowly(onTask(tasks.Stats)),
		"store/prune":       typed(s.prune),
		"logs/find":         slowly(typed(findLogs)),
		"doctor/run":        typed(s.runDoctor),
		"agents/list":       typed(listAgents),
		"agents/enable":     slowly(typed(s.enableAgent)),
		"summary/configure": typed(s.configureAccess),
		"summary/test":      slowly(typed(s.testSummarizer)),
		"summary/writers":   typed(s.writers),
		"settings/set":      typed(s.setSettings),
		"settings/share":    typed(s.shareSettings),
		"settings/get":      typed(s.getSettings),
		"gateway/start":     typed(s.startGateway),
		"gateway/stop":      typed(s.stopGateway),
		"gateway/list":      typed(s.listGateways),
	}
}
