package gateway

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"condenser/internal/agent"
	"condenser/session/handover"
)

// Private configures a gateway that belongs to one `condenser run`. Its URL is new each time, and is not saved.
type Private struct {
	// Observe stores the tasks as usual, but forwards every request unchanged.
	Observe bool
	// Project is the folder in which the agent was started.
	Project string
	// Main returns the task of the agent that the user talks to.
	Main func() string
	// Handover is the earlier task that the agent is to carry on, if any.
	Handover *handover.Offer
	// AgentWindow returns the context window that the agent assumes for a model, or zero if that is unknown.
	AgentWindow func(model string) int
	// AgentLimit is where the agent would have compacted, with its user's settings.
	AgentLimit func(agent.Request) agent.Limit
	// Turn is called for each request that belongs to a task, before it is forwarded.
	Turn func(taskID string, header http.Header)
}

// errUseHTTP refuses a WebSocket. Status 426 makes Codex fall back to HTTP without retrying.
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
		t.private.Turn(t.served.TaskID, t.out.Header)
	}
}

// ResolveUpstream returns the provider's URL if base points at a gateway on the data folder, and otherwise base itself.
// This avoids chaining two gateways, which would store and condense each request twice.
func ResolveUpstream(dataDir, base string) string {
	for _, health := range List(dataDir) {
		for end := len(base); end > 0; end = strings.LastIndexByte(base[:end], '/') {
			if healthID(base[:end]) == health.ID {
				return health.Upstream + base[end:]
			}
		}
	}
	return base
}
