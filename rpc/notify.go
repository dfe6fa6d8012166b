package rpc

import (
	"context"
	"log/slog"

	"github.com/tidwall/gjson"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/session/events"
)

// notify never waits for the client, and so may be called under a task's mutex.
func (s *server) notify(method string, params any) {
	var topic string
	if changed, ok := params.(events.Changed); ok {
		topic = changed.TaskID
	}
	if err := s.stream.notify(topic, method, params); err != nil {
		slog.Debug("notification not sent", "method", method, "error", err)
	}
}

func (s *server) notifyLSP(method string, params any) {
	if encoded, err := protocol.Marshal(params); err == nil {
		s.notify(method, jsonrpc2.RawMessage(encoded))
	}
}

func (s *server) log(level protocol.MessageType, message string) {
	s.notifyLSP(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: level, Message: message})
}

func (s *server) forward(event events.Event) {
	switch e := event.(type) {
	case events.Changed:
		s.notify("context/didChange", e)
	case events.Deleted:
		s.notify("task/didDelete", e)
	case events.Warned:
		s.notify("context/didWarn", e)
	case events.Condensing:
		s.notify("context/willCondense", e)
		s.reportProgress(e.TaskID, &protocol.WorkDoneProgressBegin{Kind: "begin", Title: e.Message, Cancellable: new(true)})
	case events.Condensed:
		s.notify("context/didCondense", e)
		s.log(protocol.MessageTypeInfo, e.TaskID+": "+e.Message)
		s.reportProgress(e.TaskID, &protocol.WorkDoneProgressEnd{Kind: "end", Message: &e.Message})
	case events.Withdrawn:
		s.notify("context/didWithdraw", e)
	case events.Failed:
		s.notify("context/didFail", e)
		s.log(protocol.MessageTypeWarning, e.TaskID+": "+e.Message)
		if e.Final {
			s.reportProgress(e.TaskID, &protocol.WorkDoneProgressEnd{Kind: "end", Message: &e.Message})
		}
	}
}

// withProgress sends $/progress for a task's condensation during a call that has a workDoneToken.
func (s *server) withProgress(run method) method {
	return func(ctx context.Context, params []byte) (any, error) {
		var token protocol.ProgressToken
		switch value := gjson.GetBytes(params, "workDoneToken"); value.Type {
		case gjson.Number:
			token = protocol.Integer(value.Int())
		case gjson.String:
			token = protocol.String(value.Str)
		default:
			return run(ctx, params)
		}
		taskID := taskOf(params)
		s.progress.Store(taskID, token)
		defer s.progress.Delete(taskID)
		return run(ctx, params)
	}
}

func (s *server) reportProgress(taskID string, value any) {
	token, isAsked := s.progress.Load(taskID)
	if encoded, err := protocol.Marshal(value); isAsked && err == nil {
		s.notifyLSP(protocol.MethodProgress, &protocol.ProgressParams{Token: token.(protocol.ProgressToken), Value: encoded})
	}
}
