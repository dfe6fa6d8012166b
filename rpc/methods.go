package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

type method func(s *server, ctx context.Context, params []byte) (any, error)

// embeddedType matches the Go names that the decoder puts into a field's path.
var embeddedType = regexp.MustCompile(`\w+Params\.`)

// typed decodes a method's params.
func typed[P, R any](fn func(*server, context.Context, P) (R, error)) method {
	return func(s *server, ctx context.Context, raw []byte) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
				field := embeddedType.ReplaceAllString(wrong.Field, "")
				return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s must not be a JSON %s: see the method's params in docs/protocol.md", field, wrong.Value)
			}
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "params must be a JSON object: see docs/protocol.md")
		}
		return fn(s, ctx, params)
	}
}

// taskParams are those of a method that takes only a task, and noParams of one that takes nothing.
type (
	taskParams struct {
		TaskID string `json:"taskId"`
	}
	noParams struct{}
)

// progressParams are part of those of each method that may condense.
type progressParams struct {
	WorkDoneToken json.RawMessage `json:"workDoneToken"`
}

func ignored(*server, context.Context, []byte) (any, error) { return nil, nil }

var methods = map[string]method{
	protocol.MethodInitialize:  typed((*server).initialize),
	protocol.MethodInitialized: ignored,
	protocol.MethodShutdown: func(s *server, ctx context.Context, _ []byte) (any, error) {
		s.shutDown = true
		s.gateways.stop("")
		return nil, s.order.settle(ctx)
	},
	protocol.MethodWorkspaceDidChangeConfiguration: typed(func(s *server, _ context.Context, p settingsChange) (any, error) {
		s.changeSettings(p)
		return nil, nil
	}),
	protocol.MethodWorkspaceExecuteCommand: typed((*server).executeCommand),

	"task/open":       typed((*server).open),
	"task/append":     typed((*server).append),
	"task/sync":       typed((*server).sync),
	"task/history":    typed((*server).history),
	"task/checkpoint": typed((*server).checkpoint),
	"task/rewind":     typed((*server).rewind),
	"task/branches":   typed((*server).branches),
	"task/outline":    typed((*server).outline),
	"task/search":     typed((*server).search),
	"task/read":       typed((*server).read),
	"task/callTool":   typed((*server).callTool),
	"task/pin":        typed((*server).pin),
	"task/unpin":      typed((*server).unpin),
	"task/drop":       typed((*server).drop),
	"task/undrop":     typed((*server).undrop),
	"task/erase":      typed((*server).erase),
	"task/row":        typed((*server).row),
	"task/sections":   typed((*server).sections),
	"task/correct":    typed((*server).correct),
	"task/export":     typed((*server).export),
	"task/import":     typed((*server).importLog),
	"task/list":       typed((*server).list),
	"task/inTerminal": typed((*server).inTerminal),
	"task/delete":     typed((*server).delete),
	"task/setPrivate": typed((*server).setPrivate),

	"project/get":   typed((*server).project),
	"project/pins":  typed((*server).projectPins),
	"project/pin":   typed((*server).pinToProject),
	"project/unpin": typed((*server).unpinFromProject),

	"context/prepare":  typed((*server).prepare),
	"context/overflow": typed((*server).overflow),
	"context/condense": typed((*server).condense),
	"context/preview":  typed((*server).preview),
	"context/handoff":  typed((*server).handoff),
	"context/sent":     typed((*server).sent),
	"context/cuts":     typed((*server).cuts),
	"context/cancel":   typed((*server).cancelSummary),
	"context/undo":     typed((*server).undo),
	"context/status":   typed((*server).status),

	"plugin/follow":  typed((*server).follow),
	"plugin/compact": typed((*server).compact),
	"plugin/prompt":  typed((*server).prompt),
	"plugin/command": typed((*server).slashCommand),

	"store/stats":       typed((*server).stats),
	"store/prune":       typed((*server).prune),
	"logs/find":         typed((*server).findLogs),
	"doctor/run":        typed((*server).runDoctor),
	"agents/list":       typed((*server).listAgents),
	"agents/enable":     typed((*server).enableAgent),
	"summary/configure": typed((*server).configureAccess),
	"summary/test":      typed((*server).testSummarizer),
	"summary/writers":   typed((*server).writers),
	"settings/set":      typed((*server).setSettings),
	"settings/share":    typed((*server).shareSettings),
	"settings/get":      typed((*server).getSettings),
	"gateway/start":     typed((*server).startGateway),
	"gateway/stop":      typed((*server).stopGateway),
	"gateway/list":      typed((*server).listGateways),
}
