package rpc

import (
	"context"

	"condenser/internal/gateway"
)

type gatewayParams struct {
	Upstream string `json:"upstream"`
	Port     *int   `json:"port"`
	Window   int    `json:"window"`
}

type gatewayResult struct {
	URL     string `json:"url"`
	Hosting bool   `json:"hosting"`
}

func (s *server) startGateway(_ context.Context, p gatewayParams) (any, error) {
	options := gateway.Options{Upstream: p.Upstream, Port: p.Port, Window: p.Window, DataDir: s.options.DataDir, Notice: func(message string) {
		s.notify("gateway/didNotice", map[string]string{"message": message})
	}}
	running := s.gateway.Load()
	if running == nil || !running.Adopt(options) {
		// The old one runs until the new one does, unless it has the port that the new one is to take.
		if running != nil && p.Port != nil && *p.Port == running.Port() {
			s.stopGateway()
		}
		var err error
		if running, err = gateway.Start(s.tasks, options); err != nil {
			return nil, err
		}
		s.stopGateway()
		s.gateway.Store(running)
	}
	return gatewayResult{running.URL(), running.Hosting()}, nil
}

func (s *server) stopGateway() {
	if running := s.gateway.Swap(nil); running != nil {
		running.Close()
	}
}
