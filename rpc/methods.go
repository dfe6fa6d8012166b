package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/internal/agent/logs"
	"condenser/session"
)

type method func(s *server, ctx context.Context, params []byte) (any, error)

// typed decodes a method's params.
func typed[P, R any](fn func(*server, context.Context, P) (R, error)) method {
	return func(s *server, ctx context.Context, raw []byte) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) && wrong.Field != "" {
				return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s must not be a JSON %s: see the method's params in docs/protocol.md", wrong.Field, wrong.Value)
			}
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "params must be a JSON object: see docs/protocol.md")
		}
		return fn(s, ctx, params)
	}
}

// taskParams has every field of the small task methods. Each reads its own.
type taskParams struct {
	TaskID        string          `json:"taskId"`
	Checkpoint    string          `json:"checkpoint"`
	Length        *int            `json:"length"`
	Handle        string          `json:"handle"`
	Note          string          `json:"note"`
	As            string          `json:"as"`
	Path          string          `json:"path"`
	Focus         string          `json:"focus"`
	Error         json.RawMessage `json:"error"`
	OlderThanDays float64         `json:"olderThanDays"`
	TaskIDs       []string        `json:"taskIds"`
	Narrative     *string         `json:"narrative"`
	Covers        string          `json:"covers"`
	DryRun        bool            `json:"dryRun"`
	progressParams
}

type progressParams struct {
	WorkDoneToken json.RawMessage `json:"workDoneToken"`
}

func onTask(fn func(context.Context, *session.Manager, taskParams) (any, error)) method {
	return typed(func(s *server, ctx context.Context, params taskParams) (any, error) {
		defer s.track(params.TaskID, params.WorkDoneToken)()
		return fn(ctx, s.tasks, params)
	})
}

func ignored(*server, context.Context, []byte) (any, error) { return nil, nil }

var methods = map[string]method{
	protocol.MethodInitialize:  typed((*server).initialize),
	protocol.MethodInitialized: ignored,
	protocol.MethodShutdown: func(s *server, ctx context.Context, _ []byte) (any, error) {
		s.shutDown = true
		return nil, s.order.settle(ctx)
	},
	protocol.MethodWorkspaceDidChangeConfiguration: typed(func(s *server, _ context.Context, p settingsChange) (any, error) {
		s.changeSettings(p)
		return nil, nil
	}),
	protocol.MethodWorkspaceExecuteCommand: typed((*server).executeCommand),

	"task/open": typed(func(s *server, _ context.Context, p session.OpenParams) (session.Status, error) {
		return s.tasks.Open(p)
	}),
	"task/append": typed(func(s *server, _ context.Context, p session.AppendParams) (session.Status, error) {
		return s.tasks.Append(p)
	}),
	"task/sync": typed(func(s *server, _ context.Context, p session.AppendParams) (any, error) {
		if p.Messages == nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "messages is missing: send the whole history")
		}
		return s.tasks.Sync(p.TaskID, session.NewResent(p.Messages), p.Usage)
	}),
	"task/history": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		messages, err := m.History(ctx, p.TaskID)
		return withMessages(struct{}{}, messages, err)
	}),
	"task/checkpoint": onTask(func(_ context.Context, m *session.Manager, p taskParams) (any, error) {
		return m.Checkpoint(p.TaskID, p.Checkpoint)
	}),
	"task/rewind":   onTask(rewind),
	"task/branches": onTask(listBranches),
	"task/list":     onTask(func(_ context.Context, m *session.Manager, _ taskParams) (any, error) { return m.List() }),
	"task/delete": onTask(func(_ context.Context, m *session.Manager, p taskParams) (any, error) {
		return nil, m.Delete(p.TaskID)
	}),
	"task/outline":  typed((*server).outline),
	"task/search":   typed((*server).search),
	"task/read":     typed((*server).read),
	"task/callTool": typed((*server).callTool),
	"task/pin": onTask(func(_ context.Context, m *session.Manager, p taskParams) (any, error) {
		return m.Pin(p.TaskID, p.Handle, p.Note)
	}),
	"task/unpin": onTask(func(_ context.Context, m *session.Manager, p taskParams) (any, error) {
		return m.Unpin(p.TaskID, p.Handle)
	}),
	"task/export": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		text, err := m.Export(ctx, p.TaskID, p.As)
		return map[string]string{"text": text}, err
	}),
	"task/import": onTask(importLog),

	"context/prepare": typed((*server).prepare),
	"context/overflow": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		// The provider's error may come as its text or as its JSON body.
		text := string(p.Error)
		_ = json.Unmarshal(p.Error, &text)
		return contextResult(m.Overflow(ctx, p.TaskID, session.Resent{}, text))
	}),
	"context/condense": typed((*server).condense),
	"context/preview": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		return m.Preview(ctx, session.CondenseParams{TaskID: p.TaskID, Focus: p.Focus, Narrative: p.Narrative, Covers: p.Covers})
	}),
	"context/handoff": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		text, err := m.Handoff(ctx, p.TaskID)
		return map[string]string{"text": text}, err
	}),
	"context/sent": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		return m.Sent(ctx, p.TaskID, p.As, p.Handle)
	}),
	"context/cuts": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		cuts, err := m.Cuts(ctx, p.TaskID)
		return map[string]any{"cuts": cuts}, err
	}),
	"context/cancel": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		return m.Cancel(ctx, p.TaskID)
	}),
	"context/undo":   onTask(func(_ context.Context, m *session.Manager, p taskParams) (any, error) { return m.Undo(p.TaskID) }),
	"context/status": onTask(func(_ context.Context, m *session.Manager, p taskParams) (any, error) { return m.Status(p.TaskID) }),

	"store/stats": onTask(func(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
		session.Slow(ctx)
		return m.Stats(p.TaskID)
	}),
	"store/prune": onTask(func(_ context.Context, m *session.Manager, p taskParams) (any, error) {
		tasks, err := m.Prune(time.Duration(min(p.OlderThanDays, 36500)*24*float64(time.Hour)), p.DryRun, p.TaskIDs)
		return map[string]any{"tasks": tasks}, err
	}),
	"logs/find": onTask(func(ctx context.Context, _ *session.Manager, _ taskParams) (any, error) {
		session.Slow(ctx)
		return map[string]any{"logs": append([]logs.Found{}, logs.Find()...)}, nil
	}),
	"doctor/run":        typed((*server).runDoctor),
	"agents/list":       typed((*server).listAgents),
	"summary/configure": typed(func(s *server, _ context.Context, p accessParams) (any, error) { return nil, s.configureAccess(p) }),
	"summary/test": onTask(func(ctx context.Context, m *session.Manager, _ taskParams) (any, error) {
		return m.TestSummarizer(ctx)
	}),
	"summary/writers": onTask(func(_ context.Context, m *session.Manager, _ taskParams) (any, error) { return m.Writers(), nil }),
	"settings/set":    typed((*server).setSettings),
	"settings/get":    typed((*server).getSettings),
	"gateway/start":   typed((*server).startGateway),
	"gateway/stop":    typed((*server).stopGateway),
	"gateway/list":    typed((*server).listGateways),
}

func importLog(ctx context.Context, m *session.Manager, p taskParams) (any, error) {
	session.Slow(ctx)
	log, err := logs.ReadFile(p.Path)
	if err != nil {
		return nil, err
	}
	imported, err := m.Import(ctx, p.TaskID, log)
	return struct {
		session.Status
		Warnings []string `json:"warnings"`
	}{imported.Status, append(append([]string{}, log.Warnings...), imported.Warnings...)}, err
}

func contextResult(sent session.Context, err error) (any, error) {
	return withMessages(struct {
		Tokens       int                   `json:"tokens"`
		Condensation *session.Condensation `json:"condensation,omitempty"`
	}{sent.Tokens, sent.Condensation}, sent.Messages, err)
}

// withMessages adds stored messages to an object byte for byte, which an encoder would not do.
func withMessages(object any, messages []json.RawMessage, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	fields, err := codec{}.Marshal(object)
	size := len(fields) + len(messages) + len(`"messages":[],`)
	for _, message := range messages {
		size += len(message)
	}
	out := append(make(jsonrpc2.RawMessage, 0, size), `{"messages":[`...)
	for i, message := range messages {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, message...)
	}
	if out = append(out, ']'); len(fields) > len("{}") {
		out = append(out, ',')
	}
	return append(out, fields[1:]...), err
}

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

func (s *server) executeCommand(ctx context.Context, p struct {
	Command   string
	Arguments []string
	progressParams
}) (any, error) {
	command, known := commands[p.Command]
	if !known || len(p.Arguments) == 0 {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "cannot run %s: give one of %v, with a task's id as its argument", strconv.Quote(p.Command), commandNames())
	}
	defer s.track(p.Arguments[0], p.WorkDoneToken)()
	return command(ctx, s.tasks, p.Arguments[0], append(p.Arguments, "")[1])
}
