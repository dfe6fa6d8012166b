package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"condenser/internal/slow"
)

// Handler is given what a sidecar sends: notifications in order, and requests on goroutines of their own.
type Handler func(ctx context.Context, method string, params json.RawMessage) (any, error)

// Client speaks to a sidecar in another process.
type Client struct {
	conn    jsonrpc2.Conn
	command *exec.Cmd
	hangUp  func() error
	end     context.CancelFunc
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// Start runs a `condenser serve` command and initializes it with the given initializationOptions.
func Start(ctx context.Context, command *exec.Cmd, options any, handler Handler) (*Client, error) {
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	c := &Client{jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(pipes{out, in}), jsonrpc2.WithCodec(codec{})), command, in.Close, nil}
	life, end := context.WithCancel(context.Background())
	c.end = end
	c.conn.Go(context.Background(), cancellable(life, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		method, params := strings.Clone(request.Method()), json.RawMessage(slices.Clone(request.Params()))
		if request.IsCall() {
			slow.Begin(ctx)
		}
		return handler(ctx, method, params)
	}))
	err := c.Call(ctx, protocol.MethodInitialize, map[string]any{"capabilities": struct{}{}, "initializationOptions": options}, nil)
	if err == nil {
		err = c.Notify(ctx, protocol.MethodInitialized, struct{}{})
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Call sends a request and decodes its result, unless that is nil. Ending ctx cancels the request.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	return protocol.Call(ctx, c.conn, method, params, result)
}

// Notify sends a notification.
func (c *Client) Notify(ctx context.Context, method string, params any) error {
	return c.conn.Notify(ctx, method, params)
}

// Close closes the sidecar's stdin and waits for it to exit.
func (c *Client) Close() error {
	_ = c.hangUp() // already closed if the sidecar has died
	c.end()
	<-c.conn.Done()
	return c.command.Wait()
}
