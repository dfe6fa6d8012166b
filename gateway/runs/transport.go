package runs

import (
	"net/http"
	"sync/atomic"

	"condenser/internal/network"
)

// agentTransport is the agent's way to its providers. Gateways get it before the launcher has found that way.
type agentTransport struct {
	found atomic.Pointer[http.Transport]
}

func (t *agentTransport) follow(settings network.Settings) {
	t.found.Store(network.NewTransport(settings))
}

func (t *agentTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := t.found.Load()
	if transport == nil {
		transport = network.FromEnvironment()
	}
	return transport.RoundTrip(request)
}
