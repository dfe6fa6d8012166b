package runs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"condenser/session"
)

const headerTimeout = time.Minute

// Tasks is what only a live run can answer in full: it holds the agent's key for summaries, and the context parsed.
// A *session.Manager is one too.
type Tasks interface {
	Status(taskID string) (session.Status, error)
	Condense(ctx context.Context, params session.CondenseParams) (session.Condensation, error)
}

// serveControl takes commands on a socket until stop is called. The socket's folder must be closed to other users.
func (h *Host) serveControl(socket string) (stop func(), err error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("POST /status", handle(func(_ context.Context, taskID string) (session.Status, error) { return h.Status(taskID) }))
	routes.Handle("POST /condense", handle(h.Condense))
	routes.Handle("POST /gateway", handle(func(_ context.Context, upstream string) (string, error) { return h.open(upstream) }))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: headerTimeout}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}

func handle[P, R any](command func(context.Context, P) (R, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var params P
		if err := json.NewDecoder(r.Body).Decode(&params); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		result, err := command(r.Context(), params)
		if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		_ = json.NewEncoder(w).Encode(result)
	}
}

// Live reports whether the run still takes commands. One that was killed has left its record as it was.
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

// Remote reaches the tasks of a live run.
func (r Record) Remote() Tasks { return remote(r.Control) }

type remote string

func (r remote) Status(taskID string) (session.Status, error) {
	return call[session.Status](context.Background(), r, "status", taskID)
}

func (r remote) Condense(ctx context.Context, params session.CondenseParams) (session.Condensation, error) {
	return call[session.Condensation](ctx, r, "condense", params)
}

func call[R any](ctx context.Context, socket remote, command string, params any) (result R, err error) {
	body, _ := json.Marshal(params)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://run/"+command, bytes.NewReader(body))
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", string(socket))
	}}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return result, fmt.Errorf("the run did not answer (%w): try again", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		cause, _ := io.ReadAll(reply.Body)
		return result, errors.New(strings.TrimSpace(string(cause)))
	}
	err = json.NewDecoder(reply.Body).Decode(&result)
	return result, err
}
