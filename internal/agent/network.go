package agent

import (
	"net/http"
	"os"
	"sync"

	"condenser/internal/agent/profile"
	"condenser/internal/network"
)

// certificateVariables are those of all agents. One gateway may serve several, and a script may start any.
var certificateVariables = gather(func(p *profile.Profile) []network.Variables { return []network.Variables{p.Certificates} })

// Transport is that of a process that has started no agent, and so goes by its own environment.
var Transport = sync.OnceValue(func() *http.Transport { return network.NewTransport(network.Read(os.Getenv, certificateVariables...)) })
