package rpc

import (
	"context"
	"slices"
	"sync"
	"time"

	"condenser/gateway"
	"condenser/session"
)

// gateways are this sidecar's, one for each upstream. mu guards the list, and is held while one starts or stops.
type gateways struct {
	mu      sync.Mutex
	running []*gateway.Gateway
	// grace is how long they wait for a successor, once the client has gone without a shutdown.
	grace time.Duration
}

type stopGatewayParams struct {
	Upstream string `json:"upstream"`
}

type startGatewayParams struct {
	Upstream string `json:"upstream"`
	Port     *int   `json:"port"`
	Window   int    `json:"window"`
	// LingerSeconds is the grace of all the sidecar's gateways.
	LingerSeconds float64 `json:"lingerSeconds"`
}

type gatewayResult struct {
	ID      string `json:"id"`
	URL     string `json:"url"`
	Hosting bool   `json:"hosting"`
}

func (s *server) startGateway(_ context.Context, p startGatewayParams) (gatewayResult, error) {
	options := gateway.Options{Upstream: p.Upstream, Port: p.Port, Window: p.Window, DataDir: s.options.DataDir, Notice: func(message string) {
		s.notify("gateway/didNotice", map[string]string{"message": message})
	}}
	s.takeCommands()
	running, err := s.gateways.start(s.tasks, options, time.Duration(p.LingerSeconds*float64(time.Second)))
	if err != nil {
		return gatewayResult{}, err
	}
	return gatewayResult{ID: running.ID(), URL: running.URL(), Hosting: running.Hosting()}, nil
}

// stopGateway stops one upstream's gateway or, with none named, all.
func (s *server) stopGateway(_ context.Context, p stopGatewayParams) (any, error) {
	s.gateways.stop(p.Upstream)
	return nil, nil
}

func (s *server) listGateways(context.Context, noParams) (any, error) {
	return map[string]any{"gateways": gateway.List(s.options.DataDir)}, nil
}

func (g *gateways) start(tasks *session.Manager, options gateway.Options, grace time.Duration) (*gateway.Gateway, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.grace = grace
	for _, running := range g.running {
		if running.Adopt(options) {
			return running, nil
		}
	}
	// An upstream's old gateway runs until its new one does. One that has the port to be taken must go first.
	g.closeIf(func(old *gateway.Gateway) bool { return options.Port != nil && *options.Port == old.Port() })
	started, err := gateway.Start(tasks, options)
	if err != nil {
		return nil, err
	}
	g.closeIf(func(old *gateway.Gateway) bool { return old.HasUpstream(options.Upstream) })
	g.running = append(g.running, started)
	return started, nil
}

func (g *gateways) stop(upstream string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closeIf(func(running *gateway.Gateway) bool { return upstream == "" || running.HasUpstream(upstream) })
}

// leave closes each gateway, once it has lingered.
func (g *gateways) leave(ctx context.Context) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var leaving sync.WaitGroup
	for _, running := range g.running {
		leaving.Go(func() {
			running.Linger(ctx, g.grace)
			running.Close()
		})
	}
	leaving.Wait()
	g.running = nil
}

// closeIf closes them side by side, as each may wait for its replies to finish.
func (g *gateways) closeIf(isToClose func(*gateway.Gateway) bool) {
	var closing sync.WaitGroup
	for _, running := range g.running {
		if isToClose(running) {
			closing.Go(running.Close)
		}
	}
	closing.Wait()
	g.running = slices.DeleteFunc(g.running, isToClose)
}
