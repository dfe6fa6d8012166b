package rpc

import (
	"context"
	"time"

	"condenser/gateway"
)

type stopGatewayParams struct {
	Upstream string `json:"upstream"`
}

type startGatewayParams struct {
	Upstream string `json:"upstream"`
	Port     *int   `json:"port"`
	Window   int    `json:"window"`
	// LingerSeconds is how long the gateways wait for a successor, once the client has gone without a shutdown.
	LingerSeconds float64 `json:"lingerSeconds"`
}

type gatewayResult struct {
	ID      string `json:"id"`
	URL     string `json:"url"`
	Hosting bool   `json:"hosting"`
}

func (s *server) startGateway(_ context.Context, p startGatewayParams) (gatewayResult, error) {
	s.takeCommands()
	running, err := s.gateways.Start(s.tasks, gateway.Options{
		Upstream: p.Upstream, Port: p.Port, Window: p.Window, DataDir: s.options.DataDir, Linger: time.Duration(p.LingerSeconds * float64(time.Second)),
		Notice: func(message string) { s.notify("gateway/didNotice", map[string]string{"message": message}) },
	})
	if err != nil {
		return gatewayResult{}, err
	}
	return gatewayResult{ID: running.ID(), URL: running.URL(), Hosting: running.Hosting()}, nil
}

// stopGateway stops one upstream's gateway or, with none named, all.
func (s *server) stopGateway(_ context.Context, p stopGatewayParams) (any, error) {
	s.gateways.Stop(p.Upstream)
	return nil, nil
}

func (s *server) listGateways(context.Context, noParams) (any, error) {
	return map[string]any{"gateways": gateway.List(s.options.DataDir)}, nil
}
