package runs

import (
	"net/http"
	"sync/atomic"

	"condenser/internal/agent"
	"condenser/internal/network"
)

// agentTransport uses the agent's proxy and certificates. Gateways are started before the launcher has read those
// settings, so until configure is called it uses this process's environment.
type agentTransport struct {
	configured atomic.Pointer[http.Transport]
}

func (t *agentTransport) configure(settings network.Settings) {
	t.configured.Store(network.NewTransport(settings))
}

func (t *agentTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := t.configured.Load()
	if transport == nil {
		transport = agent.Transport()
	}
	return transport.RoundTrip(request)
}
