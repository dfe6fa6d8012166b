package rpc

import (
	"encoding/json"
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
		s.report(e.TaskID, &protocol.WorkDoneProgressBegin{Kind: "begin", Title: e.Message, Cancellable: new(true)})
	case events.Condensed:
		s.notify("context/didCondense", e)
		s.log(protocol.MessageTypeInfo, e.TaskID+": "+e.Message)
		s.report(e.TaskID, &protocol.WorkDoneProgressEnd{Kind: "end", Message: &e.Message})
	case events.Withdrawn:
		s.notify("context/didWithdraw", e)
	case events.Failed:
		s.notify("context/didFail", e)
		s.log(protocol.MessageTypeWarning, e.TaskID+": "+e.Message)
		if e.Final {
			s.report(e.TaskID, &protocol.WorkDoneProgressEnd{Kind: "end", Message: &e.Message})
		}
	}
}

// track sends $/progress for a task's condensation until the returned function is called.
func (s *server) track(taskID string, token json.RawMessage) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch value := gjson.ParseBytes(token); value.Type {
	case gjson.Number:
		s.progress[taskID] = protocol.Integer(value.Int())
	case gjson.String:
		s.progress[taskID] = protocol.String(value.Str)
	default:
		return func() {}
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.progress, taskID)
	}
}

func (s *server) report(taskID string, value any) {
	s.mu.Lock()
	token, tracked := s.progress[taskID]
	s.mu.Unlock()
	if encoded, err := protocol.Marshal(value); tracked && err == nil {
		s.notifyLSP(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: encoded})
	}
}
