package gateway

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"condenser/internal/agent/launch"
	"condenser/session/handover"
)

// Run is the `condenser run` that a private gateway belongs to. Such a gateway's URL is new each time, and is not saved.
type Run struct {
	// Agent is the agent's name, and Project the folder in which it was started.
	Agent, Project string
	// Observe stores the tasks as usual, but forwards every request unchanged.
	Observe bool
	// Handover is the earlier task that the agent is to carry on, if any.
	Handover *handover.Offer
	// Plan has what the user told the agent of windows and compacting. It is filled in after the gateway has started, before the agent does.
	Plan   *launch.Plan
	Record interface {
		// Turn is called for each request that belongs to a task, before it is forwarded.
		Turn(taskID string, isSubagent bool)
		// Main returns the task of the agent that the user talks to.
		Main() string
	}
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
