// Package rpc serves tasks over JSON-RPC, with LSP's framing and lifecycle. It translates and holds no policy.
//
// Messages are handled on the read loop, and so in order. A call on a task leaves the loop when it is
// about to be slow or is held up, and keeps its place in its task's order. No write waits for the client.
//
// The package touches stdin and stdout, and reaches files only through the packages that it calls. Each of its mutexes has one job:
//   - callOrder.mu guards the newest call of each task.
//   - reporter.mu guards what the client was last told of the settings.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/experiments"
	"condenser/gateway"
	"condenser/gateway/runs"
	"condenser/internal/agent/logs"
	"condenser/internal/tokens"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/hosting"
	"condenser/session/summary"
)

// Options set up a server.
type Options struct {
	DataDir string
	// ConfigPath, if set, takes the place of the data folder's config.json.
	ConfigPath string
	Version    string
}

type server struct {
	options Options
	conn    jsonrpc2.Conn
	stream  *stream
	methods map[string]method
	order   callOrder
	tasks   *session.Manager
	plugins *hosting.Plugins
	// life ends when the connection does.
	life     context.Context
	end      context.CancelCauseFunc
	gateways gateway.Set
	settings reporter
	// progress holds, by task, the protocol.ProgressToken of the call that asked for $/progress.
	progress sync.Map
	// control opens the control socket, once this process has a task to serve. stopControl is set by then.
	control     sync.Once
	stopControl func()

	// Only the read loop touches these.
	initialized, shutDown bool
	access                summary.Access
	// asked is the endpoint in the client's latest settings, which a key that follows is for.
	asked summary.Endpoint
}

var errExit = errors.New("exit")

// Serve answers requests until the client says exit, or in ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := &server{options: options}
	s.life, s.end = context.WithCancelCause(ctx)
	s.stream, s.order.last = newStream(in, out, s.end), map[string]chan struct{}{}
	defer s.stream.out.Flush()
	s.conn = jsonrpc2.NewConn(s.stream, jsonrpc2.WithCodec(codec{}))
	sources := experiments.NewSources(options.DataDir, experiments.Origin{Config: options.ConfigPath})
	s.tasks = session.New(session.Options{DataDir: options.DataDir, Sources: sources, Listen: s.forward})
	s.plugins = hosting.New(s.tasks)
	s.methods = s.listMethods()
	s.conn.Go(s.life, cancellable(s.life, s.handle))
	select {
	case <-s.life.Done():
	case <-s.conn.Done():
		s.end(io.EOF)
	}
	s.gateways.Close(ctx)
	s.control.Do(func() { s.stopControl = func() {} })
	s.stopControl()
	s.tasks.Close()
	if cause := context.Cause(s.life); !errors.Is(cause, io.EOF) && !errors.Is(cause, errExit) && ctx.Err() == nil {
		return cause
	}
	return nil
}

// takeCommands lets other processes have this one condense the tasks that it serves.
func (s *server) takeCommands() {
	s.control.Do(func() { s.stopControl = runs.TakeCommands(s.tasks) })
}

func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
	name, params, isCall := request.Method(), request.Params(), request.IsCall()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "method", name, "stack", string(debug.Stack()))
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "a bug in Condenser stopped %s; stored messages are safe. Please report it with the log", name)
		}
		// An error from a notification would close the connection.
		if err != nil && !isCall {
			if !strings.HasPrefix(name, "$/") {
				s.log(protocol.MessageTypeWarning, fmt.Sprintf("%s: %v", name, err))
			}
			err = nil
		}
	}()
	method, known := s.methods[name]
	switch {
	case name == protocol.MethodExit:
		if s.shutDown {
			s.end(errExit)
		}
		s.end(errors.New("exit came before shutdown"))
		return nil, nil
	case !s.initialized && name != protocol.MethodInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case s.shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the sidecar has been shut down: only exit may follow")
	case !known:
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %q", name)
	}
	if len(params) == 0 {
		params = []byte("{}")
	}
	if usesTasks(name) {
		result, err = s.order.run(ctx, method, params)
	} else {
		result, err = method(ctx, params)
	}
	return result, wireError(err)
}

// codeTaskNotFound lets a client tell a deleted task from other failures.
const codeTaskNotFound jsonrpc2.Code = 1001

// codeNotATail tells a plugin to send the whole document.
const codeNotATail jsonrpc2.Code = 1002

func wireError(err error) error {
	var wire *jsonrpc2.Error
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled), "the request was cancelled")
	case errors.Is(err, archive.ErrNotFound):
		return jsonrpc2.NewError(codeTaskNotFound, err.Error())
	case errors.Is(err, logs.ErrNotATail):
		return jsonrpc2.NewError(codeNotATail, err.Error())
	case errors.As(err, &wire):
		return wire
	}
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
}

type initializeParams struct {
	Options struct {
		Settings json.RawMessage `json:"settings"`
		Defaults json.RawMessage `json:"defaults"`
		accessParams
	} `json:"initializationOptions"`
}

func (s *server) initialize(ctx context.Context, params initializeParams) (jsonrpc2.RawMessage, error) {
	if s.initialized {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize may be sent only once")
	}
	s.startSettings(params.Options.Defaults, params.Options.Settings)
	if _, err := s.configureAccess(ctx, params.Options.accessParams); err != nil {
		return nil, err
	}
	s.initialized = true
	tokens.Warm()
	s.tasks.Watch()
	return protocol.Marshal(&protocol.InitializeResult{
		Capabilities: protocol.ServerCapabilities{ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commands}},
		ServerInfo:   protocol.ServerInfo{Name: "condenser", Version: protocol.NewOptional(s.options.Version)},
	})
}

func (s *server) shutdown(ctx context.Context, _ []byte) (any, error) {
	s.shutDown = true
	s.gateways.Stop("")
	return nil, s.order.settle(ctx)
}
