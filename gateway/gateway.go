// Package gateway is an HTTP proxy between an agent and its model provider (the upstream). It stores the history of
// each request as a task, and forwards the task's context in its place.
//
// Only the history in a request is changed, and only once the task has been condensed. A request that can't be read
// or stored is forwarded unchanged, and the user is notified. All processes that share a data folder give an upstream
// the same URL: one process serves it, and the others stand by to take over.
//
// The package listens on loopback only and calls only the upstream. It reaches tasks through package session, and
// itself writes two folders of the data folder: gateway/ (addresses) and health/.
//
// Locks within the process, none of which a request holds while it waits for the upstream:
//   - Set.mu guards its gateways, and is held while one starts or stops.
//   - bodyBuffer.mu keeps a request's buffer from being released during a read.
//   - monitor.mu guards the gateway's Health.
//   - notices.mu guards the time at which each kind of notice was last sent.
//   - largeBodies guards the count of large requests and the garbage collector's setting.
//
// File locks, between processes:
//   - gateway/HASH.lock is held while an upstream's port and secret are chosen.
//   - gateway/HASH-PORT.lock is held by the process that serves the URL, unless it is leaving.
//   - health/ID.lock is held for as long as the health file beside it is kept up to date.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"condenser/internal/tokens"
	"condenser/session"
)

const (
	takeoverPoll = 200 * time.Millisecond
	// closingGrace is how long Close waits for replies in progress. Agents retry those that are cut off.
	closingGrace  = 2 * time.Second
	headerTimeout = time.Minute
)

// Options configure a gateway.
type Options struct {
	// Upstream is the provider's base URL.
	Upstream string
	// DataDir is where the gateway's URL is saved, so that it survives a restart.
	DataDir string
	// Port is the port to listen on. Nil requires the saved port, if there is one. Zero prefers it, but accepts any free port.
	Port *int
	// Window overrides every model's context window, in tokens. Zero uses each model's known or learned window.
	Window int
	// Run, if set, makes the gateway private: it has a URL of its own instead of the shared one.
	Run *Run
	// Linger is how long a Set's gateways wait for a successor when it is closed. The latest options hold for all.
	Linger time.Duration
	// Transport carries requests to the upstream, and must not decompress replies. Nil uses the environment's proxy and certificates.
	Transport http.RoundTripper
	// Notice receives messages for the user. It may be called from any goroutine.
	Notice func(message string)
}

// Gateway serves its URL, or stands by for the process that does.
type Gateway struct {
	address *address
	relay   *relay
	server  *http.Server
	// listener is set before hosting is.
	listener net.Listener
	hosting  atomic.Bool
	stop     context.CancelFunc
	done     chan struct{}
}

// Start returns once the URL is served, by this process or another.
func Start(tasks *session.Manager, options Options) (*Gateway, error) {
	upstream, err := parseUpstream(options.Upstream)
	if err != nil {
		return nil, err
	}
	if port := options.Port; port != nil && (*port < 0 || *port > 65535) {
		return nil, fmt.Errorf("the port is %d: give one from 1 to 65535, or 0 for any that is free", *port)
	}
	if options.Window < 0 {
		return nil, fmt.Errorf("the window is %d: give the model's window in tokens, such as 200000", options.Window)
	}
	address, listener, err := options.listen(upstream)
	if err != nil {
		return nil, err
	}
	tokens.Warm()
	ctx, stop := context.WithCancel(context.Background())
	g := &Gateway{address: address, relay: newRelay(tasks, options, address), listener: listener, stop: stop, done: make(chan struct{})}
	g.server = &http.Server{Handler: &proxy{address, g.relay}, ReadHeaderTimeout: headerTimeout}
	// A connection that is kept open would be closed under the agent when another process takes the URL over.
	g.server.SetKeepAlivesEnabled(options.Run != nil)
	g.hosting.Store(listener != nil)
	go g.run(ctx)
	return g, nil
}

// listen returns the gateway's address. The listener is nil if another process serves it.
func (o Options) listen(upstream *url.URL) (*address, net.Listener, error) {
	if o.Run != nil {
		return privateAddress(upstream)
	}
	return claimAddress(o.DataDir, upstream, o.Port)
}

// URL is the base URL to give an agent instead of the upstream's.
func (g *Gateway) URL() string { return g.address.url() }

// Hosting is false while another process serves the URL.
func (g *Gateway) Hosting() bool { return g.hosting.Load() }

// Close stops serving. A process that stands by then takes the URL over.
func (g *Gateway) Close() {
	g.stop()
	ctx, cancel := context.WithTimeout(context.Background(), closingGrace)
	defer cancel()
	if g.server.Shutdown(ctx) != nil {
		_ = g.server.Close()
	}
	<-g.done
	(&http.Client{Transport: g.relay.transport}).CloseIdleConnections()
}

// run serves the URL until ctx ends. With no listener, it first stands by until the serving process is gone.
func (g *Gateway) run(ctx context.Context) {
	defer close(g.done)
	defer g.address.release()
	standingBy, tookOver := context.WithCancel(ctx)
	defer tookOver()
	if g.listener == nil {
		go g.watchForFrozenHost(standingBy)
	}
	for g.listener == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(takeoverPoll):
		}
		var err error
		if g.listener, err = g.address.tryListen(portPatience); err != nil {
			g.relay.notices.tell("The gateway can't take over its URL, and keeps trying: %v.", err)
		}
	}
	tookOver()
	g.address.writePIDFile()
	g.hosting.Store(true)
	defer g.relay.monitor.publish()()
	if err := g.server.Serve(g.listener); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
		g.relay.notices.tell("The gateway stopped: %v. Start it again.", err)
	}
}
