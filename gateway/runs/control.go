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

	"condenser/session"
	"condenser/session/report"
)

const headerTimeout = time.Minute

// Tasks is the commands that should go to the process that serves a task, because that has the agent's API key and the parsed context.
// A *session.Manager is one too.
type Tasks interface {
	Status(taskID string) (report.Status, error)
	Condense(ctx context.Context, params session.CondenseParams) (report.Condensation, error)
	Preview(ctx context.Context, params session.CondenseParams) (session.Preview, error)
	Cancel(ctx context.Context, taskID string) (report.Status, error)
}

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

// Serving returns the other process that serves a task, or nil if none that is alive does.
func Serving(tasks *session.Manager, taskID string) Tasks {
	if socket := tasks.ControlOf(taskID); (Record{Control: socket}).Live() {
		return remote(socket)
	}
	return nil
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
	routes.Handle("POST /status", handle(func(_ context.Context, taskID string) (report.Status, error) { return tasks.Status(taskID) }))
	routes.Handle("POST /condense", handle(tasks.Condense))
	routes.Handle("POST /preview", handle(tasks.Preview))
	routes.Handle("POST /cancel", handle(tasks.Cancel))
	c.server.Handler, c.server.ReadHeaderTimeout = routes, headerTimeout
	go func() { _ = c.server.Serve(listener) }()
	return socket, nil
}

func (c *control) close() { _ = c.server.Close() }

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

// Live reports whether the run still accepts commands. It dials the socket, because a killed run's record still names one.
func (r Record) Live() bool {
	if r.Control == "" {
		return false
	}
	connection, err := net.Dial("unix", r.Control)
	if err != nil {
		return false
	}
	connection.Close()
	return true
}

// Remote returns a client for the run's control socket.
func (r Record) Remote() Tasks { return remote(r.Control) }

// remote is the path of a control socket.
type remote string

func (r remote) Status(taskID string) (report.Status, error) {
	return call[report.Status](context.Background(), r, "status", taskID)
}

func (r remote) Condense(ctx context.Context, params session.CondenseParams) (report.Condensation, error) {
	return call[report.Condensation](ctx, r, "condense", params)
}

func (r remote) Preview(ctx context.Context, params session.CondenseParams) (session.Preview, error) {
	return call[session.Preview](ctx, r, "preview", params)
}

func (r remote) Cancel(ctx context.Context, taskID string) (report.Status, error) {
	return call[report.Status](ctx, r, "cancel", taskID)
}

func call[R any](ctx context.Context, socket remote, command string, params any) (result R, err error) {
	body, _ := json.Marshal(params)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://run/"+command, bytes.NewReader(body))
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", string(socket))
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
