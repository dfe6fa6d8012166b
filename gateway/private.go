package gateway

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"condenser/internal/agent"
)

// Private makes a gateway one run's own. Its URL is new, is kept in no file, and ends with it.
type Private struct {
	// Observe keeps the tasks as usual, and sends every request up as it came.
	Observe bool
	// Project is the folder in which the agent was started.
	Project string
	// AgentWindow is the window that the agent keeps a model to, or zero.
	AgentWindow func(model string) int
	// AgentLimit is where the agent would have compacted, with its user's settings.
	AgentLimit func(agent.Request) agent.Limit
	// Turn is told of each request that belongs to a task, before it goes up.
	Turn func(taskID string, header http.Header)
}

// errUseHTTP has the status on which Codex turns to HTTP at once.
var errUseHTTP = &refusal{http.StatusUpgradeRequired, "a WebSocket can't be condensed. Switch the agent to HTTP."}

func privateAddress(upstream *url.URL) (*address, net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return nil, nil, fmt.Errorf("the gateway can't listen on %s: %w", loopback, err)
	}
	return &address{Port: listener.Addr().(*net.TCPAddr).Port, Secret: strings.ToLower(rand.Text()), upstream: upstream}, listener, nil
}

func (r *relay) observing() bool { return r.private != nil && r.private.Observe }

func (r *relay) agentWindow(model string) int {
	if r.private == nil {
		return 0
	}
	return r.private.AgentWindow(model)
}

func (t *turn) report() {
	if t.private != nil {
		t.private.Turn(t.taskID, t.out.Header)
	}
}

// Behind returns the provider's URL for one that leads to a gateway on the data folder, and any other as it is.
// A request that passed two gateways would be stored and condensed twice.
func Behind(dataDir, base string) string {
	for _, health := range List(dataDir) {
		for end := len(base); end > 0; end = strings.LastIndexByte(base[:end], '/') {
			if healthID(base[:end]) == health.ID {
				return health.Upstream + base[end:]
			}
		}
	}
	return base
}
