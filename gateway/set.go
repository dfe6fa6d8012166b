package gateway

import (
	"context"
	"slices"
	"sync"
	"time"

	"condenser/session"
)

// Set is a process's gateways, one for each upstream. The zero value has none.
type Set struct {
	mu      sync.Mutex
	running []*Gateway
	linger  time.Duration
}

// Start returns the upstream's gateway. One that runs already takes the options' window, unless they need another URL.
func (s *Set) Start(tasks *session.Manager, options Options) (*Gateway, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.linger = options.Linger
	hasPort := func(g *Gateway) bool { return options.Port != nil && *options.Port == g.address.Port }
	for _, running := range s.running {
		isPortRight := options.Port == nil || *options.Port == 0 || hasPort(running)
		if running.hasUpstream(options.Upstream) && isPortRight && options.Window >= 0 {
			running.relay.window.Store(int64(options.Window))
			return running, nil
		}
	}
	// An upstream's old gateway runs until its new one does. One that has the port to be taken must go first.
	s.closeIf(hasPort, (*Gateway).Close)
	started, err := Start(tasks, options)
	if err != nil {
		return nil, err
	}
	s.closeIf(func(old *Gateway) bool { return old.hasUpstream(options.Upstream) }, (*Gateway).Close)
	s.running = append(s.running, started)
	return started, nil
}

// Stop closes an upstream's gateway at once or, with none named, all.
func (s *Set) Stop(upstream string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeIf(func(g *Gateway) bool { return upstream == "" || g.hasUpstream(upstream) }, (*Gateway).Close)
}

// Close closes each gateway once it has lingered, or ctx has ended.
func (s *Set) Close(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeIf(func(*Gateway) bool { return true }, func(g *Gateway) {
		g.linger(ctx, s.linger)
		g.Close()
	})
}

// closeIf closes them side by side, as each may wait for its replies to finish.
func (s *Set) closeIf(isToClose func(*Gateway) bool, closeOne func(*Gateway)) {
	var closing sync.WaitGroup
	for _, running := range s.running {
		if isToClose(running) {
			closing.Go(func() { closeOne(running) })
		}
	}
	closing.Wait()
	s.running = slices.DeleteFunc(s.running, isToClose)
}

func (g *Gateway) hasUpstream(baseURL string) bool {
	upstream, err := parseUpstream(baseURL)
	return err == nil && upstream.String() == g.address.upstream.String()
}
