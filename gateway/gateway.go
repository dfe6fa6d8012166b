// Package gateway stands in for a model provider's base URL, so that any agent's history becomes a task.
//
// It changes nothing in a request but the history, and only once a condensation is in force. Whatever it can't
// read or store goes upstream untouched, with a notice. All processes on one data folder give an upstream the same
// URL: one serves it, and the others stand by.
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

	"condenser/internal/network"
	"condenser/internal/tokens"
	"condenser/session"
)

const (
	takeoverPoll = 200 * time.Millisecond
	// closingGrace lets replies that are nearly through finish. Agents retry the others.
	closingGrace  = 2 * time.Second
	headerTimeout = time.Minute
)

// Options say what a gateway stands in for.
type Options struct {
	Upstream string
	// DataDir keeps the URL from one run to the next.
	DataDir string
	// Port is nil for the same port as last time. Zero prefers that one too, but takes any that is free.
	Port *int
	// Window is the models' window in tokens, or zero for what is known or learned of each.
	Window int
	// Agent names the one agent that the gateway is for, if there is one.
	Agent string
	// Private is nil for the URL that all processes share.
	Private *Private
	// Transport is the way to the upstream, and must unpack no reply. Nil goes by this process's environment.
	Transport http.RoundTripper
	// Notice gets sentences for the user, from any goroutine.
	Notice func(message string)
}

// Gateway serves its URL, or stands by for the process that does.
type Gateway struct {
	address *address
	relay   *relay
	monitor *monitor
	server  *http.Server
	hosting atomic.Bool
	stop    context.CancelFunc
	done    chan struct{}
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
	address, listener, err := options.address(upstream)
	if err != nil {
		return nil, err
	}
	tokens.Warm()
	ctx, stop := context.WithCancel(context.Background())
	g := &Gateway{address: address, relay: newRelay(tasks, options), stop: stop, done: make(chan struct{})}
	g.monitor = newMonitor(options, address)
	g.relay.monitor = g.monitor
	g.server = &http.Server{Handler: g.monitor.watching(newDoor(address, g.relay)), ReadHeaderTimeout: headerTimeout}
	g.hosting.Store(listener != nil)
	go g.run(ctx, listener)
	return g, nil
}

func (o Options) address(upstream *url.URL) (*address, net.Listener, error) {
	if o.Private != nil {
		return privateAddress(upstream)
	}
	return claimAddress(o.DataDir, upstream, o.Port)
}

func (o Options) transport() http.RoundTripper {
	if o.Transport == nil {
		return network.FromEnvironment().Clone()
	}
	return o.Transport
}

// URL is what an agent takes in place of the upstream's.
func (g *Gateway) URL() string { return g.address.url() }

// Port is the URL's port.
func (g *Gateway) Port() int { return g.address.Port }

// Hosting is false while another process serves the URL.
func (g *Gateway) Hosting() bool { return g.hosting.Load() }

// StandsFor reports whether the text names this gateway's upstream.
func (g *Gateway) StandsFor(text string) bool {
	upstream, err := parseUpstream(text)
	return err == nil && upstream.String() == g.address.upstream.String()
}

// Adopt takes on the options' window without breaking any reply. It reports false if they ask for another URL.
func (g *Gateway) Adopt(options Options) bool {
	samePort := options.Port == nil || *options.Port == 0 || *options.Port == g.address.Port
	if !g.StandsFor(options.Upstream) || !samePort || options.Window < 0 {
		return false
	}
	g.relay.window.Store(int64(options.Window))
	return true
}

// Close hands the URL to a process that stands by, if there is one.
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

func (g *Gateway) run(ctx context.Context, listener net.Listener) {
	defer close(g.done)
	defer g.address.release()
	standingBy, tookOver := context.WithCancel(ctx)
	defer tookOver()
	if listener == nil {
		go g.watchHost(standingBy)
	}
	for failures := 0; listener == nil; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(takeoverPoll):
		}
		var err error
		if listener, err = g.address.takeOver(); err != nil {
			// A process that is ending may let go of the lock a moment before the port.
			if failures++; failures > 1 {
				g.relay.notices.tell("The gateway can't take over its URL, and keeps trying: %v.", err)
			}
		}
	}
	tookOver()
	g.address.signAsHost()
	g.hosting.Store(true)
	defer g.monitor.publish()()
	if err := g.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		g.relay.notices.tell("The gateway stopped: %v. Start it again.", err)
	}
}
