package gateway

import (
	"condenser/internal/agent"
	"condenser/internal/llm"
)

// agentLimit is where the request's agent would compact or stop if it were alone. The gateway's own window has no part in it.
func (t *turn) agentLimit() agent.Limit {
	request := agent.Request{Header: t.out.Header, System: t.request.System, Model: t.request.Model, MaxOutput: t.request.MaxOutput}
	// A reseller's figures are too doubtful for a hard limit.
	if model, known := llm.Lookup(request.Model); known && !model.Resold {
		request.Window, request.MaxInput = model.Window, model.MaxInput
	}
	if t.private == nil {
		return agent.DefaultLimit(request)
	}
	return t.private.AgentLimit(request)
}
