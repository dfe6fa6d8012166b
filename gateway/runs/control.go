package runs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"condenser/internal/slow"
	"condenser/session"
	"condenser/session/report"
)

const headerTimeout = time.Minute

// A Command should go to the process that serves its task, because that has the agent's API key and the parsed context.
type Command[P, R any] struct {
	route string
	local func(*session.Manager, context.Context, P) (R, error)
}

// These are the commands that a control socket takes.
var (
	Condense = Command[session.CondenseParams, report.Condensation]{"/condense", (*session.Manager).Condense}
	Preview  = Command[session.CondenseParams, session.Preview]{"/preview", (*session.Manager).Preview}
	Cancel   = Command[string, report.Status]{"/cancel", (*session.Manager).Cancel}
	Status   = Command[string, report.Status]{"/status", func(tasks *session.Manager, _ context.Context, taskID string) (report.Status, error) {
		return tasks.Status(taskID)
	}}
)

// statusCancelled answers a command that the user has called off.
const statusCancelled = http.StatusGone

// TakeCommands opens a control socket for a process that serves tasks and is no run. Without a temporary folder it takes none.
func TakeCommands(tasks *session.Manager) (stop func()) {
	var commands control
	folder, noFolder := newScratch(scratchPlaces())
	if socket, err := commands.serve(folder, tasks, http.NewServeMux()); socket == "" {
		slog.Debug("no control socket", "cause", cmp.Or(noFolder, err))
	}
	return func() {
		commands.close()
		folder.remove()
	}
}

// control serves commands on a Unix socket. It has no authentication, since only the user has access to the socket's folder.
type control struct{ server http.Server }

// serve returns the socket, or "" if there is no folder for it.
func (c *control) serve(folder scratch, tasks *session.Manager, routes *http.ServeMux) (string, error) {
	if folder.path == "" {
		return "", nil
	}
	socket := filepath.Join(folder.path, "control")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return "", err
	}
	tasks.SetControl(socket)
	for _, add := range []func(*http.ServeMux, *session.Manager){Condense.addTo, Preview.addTo, Cancel.addTo, Status.addTo} {
		add(routes, tasks)
	}
	c.server.Handler, c.server.ReadHeaderTimeout = routes, headerTimeout
	go func() { _ = c.server.Serve(listener) }()
	return socket, nil
}

func (c *control) close() { _ = c.server.Close() }

func (c Command[P, R]) addTo(routes *http.ServeMux, tasks *session.Manager) {
	routes.Handle("POST "+c.route, handle(func(ctx context.Context, params P) (R, error) { return c.local(tasks, ctx, params) }))
}

// handle adapts a command to HTTP, with its parameters and result in JSON.
func handle[P, R any](command func(context.Context, P) (R, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var params P
		if err := json.NewDecoder(r.Body).Decode(&params); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		result, err := command(r.Context(), params)
		if errors.Is(err, context.Canceled) {
			w.WriteHeader(statusCancelled)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		_ = json.NewEncoder(w).Encode(result)
	}
}

// Live reports whether the run still accepts commands.
func (r Record) Live() bool { return IsLive(r.Control) }

// IsLive dials a control socket, because one that a killed process has left is still named.
func IsLive(socket string) bool {
	if socket == "" {
		return false
	}
	connection, err := net.Dial("unix", socket)
	if err == nil {
		connection.Close()
	}
	return err == nil
}

// Run has the process at a control socket carry the command out. If none listens there, this one does.
func (c Command[P, R]) Run(ctx context.Context, tasks *session.Manager, socket string, params P) (result R, err error) {
	if !IsLive(socket) {
		return c.local(tasks, ctx, params)
	}
	slow.Begin(ctx)
	body, _ := json.Marshal(params)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://run"+c.route, bytes.NewReader(body))
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return result, fmt.Errorf("the agent's process did not answer (%w): try again", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode == statusCancelled {
		return result, context.Canceled
	} else if reply.StatusCode != http.StatusOK {
		cause, _ := io.ReadAll(reply.Body)
		return result, errors.New(strings.TrimSpace(string(cause)))
	}
	err = json.NewDecoder(reply.Body).Decode(&result)
	return result, err
}
