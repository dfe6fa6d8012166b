package gateway

import (
	"cmp"
	"net/http"

	"condenser/internal/agent"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session"
	"condenser/session/archive"
	"condenser/session/match"
)

// agentPromptBytes is the size from which a system prompt is assumed to describe tools in prose.
// The prompts that ask for a title or a commit message are far shorter.
const agentPromptBytes = 4000

// taskHeader lets any client name its task.
const taskHeader = "X-Condenser-Task"

// fromAgent reports whether a request is an agent's turn, rather than a request for a title, a probe or a summary.
// Only a turn lets the model choose among tools.
func fromAgent(r *wire.Request) bool {
	hasTools := r.Tools != nil || len(r.System) >= agentPromptBytes
	return hasTools && r.MaxOutput != 1 && !r.ForcesTool
}

// describe gathers all that the session needs to know of the request.
func (t *turn) describe(counts bool) session.Request {
	r, header := t.request, t.out.Header
	isNamed, label := header.Get(taskHeader) != "", agent.LabelOf(header)
	// The body's prompt_cache_key is no id: some clients use one for all their conversations.
	id := cmp.Or(header.Get(taskHeader), agent.ConversationID(header))
	c := session.Request{
		Conversation: match.Conversation{
			Format: r.Format, ID: id, Tools: r.Tools, History: archive.NewHistory(r.History),
			Label: label, Aside: !fromAgent(r) && !isNamed,
		},
		Model:  archive.Model{ID: r.Model, ContextWindow: cmp.Or(int(t.window.Load()), t.run.Plan.Window), LoggedWindow: t.run.Plan.Windows[r.Model], MaxOutputTokens: r.MaxOutput},
		System: r.System, Upstream: endpointOf(r, t.out), ListsTyped: r.ListsTyped, ProviderTrims: r.ProviderTrims, AgentLimit: t.agentLimit(),
		Launched: t.isPrivate, Observes: t.run.Observe, AsksFast: r.AsksFast,
		OnlyCounts: counts, OffersTools: fromAgent(r), Bytes: len(t.sent), WantsVerdict: r.WantsVerdict && !isNamed && !label.Class.IsTurn(),
	}
	c.SystemAsksSummary = r.Tools == nil && len(r.System) < agentPromptBytes && agent.AsksForSummary(string(r.System))
	if t.isPrivate {
		c.Project, c.Agent, c.Profile = t.run.Project, t.run.Agent, agent.Identify(nil, t.run.Agent)
		if agent.IsSubagent(header) {
			c.Parent = t.run.Record.Main()
		} else if label.Class == agent.MainTurn || (label.Class == agent.Unsaid && !c.Aside) {
			c.Handover = t.run.Handover
		}
	}
	if profile := agent.Recognize(header, r.System); profile != nil {
		c.Agent = profile.Name
		if agent.IsSure(profile, header) {
			c.Profile = profile.Name
		}
	}
	return c
}

// endpointOf returns the request's upstream, model and credentials as an endpoint for summary calls.
func endpointOf(r *wire.Request, out *http.Request) llm.Endpoint {
	base := *out.URL
	base.Path, base.RawPath = r.Base, ""
	header := out.Header.Clone()
	// A summary call must not look like a part of the agent's conversation.
	for name := range header {
		if name == taskHeader || agent.IsTurnHeader(name) || name == "X-Client-Request-Id" {
			delete(header, name)
		}
	}
	return llm.Endpoint{API: string(r.Format), BaseURL: base.String(), Model: r.Model, Header: header, OwnClient: r.OwnClient}
}

// agentLimit is where the request's agent would compact or stop if it were alone. The gateway's own window has no part in it.
func (t *turn) agentLimit() agent.Limit {
	request := agent.Request{Header: t.out.Header, System: t.request.System, Model: t.request.Model, MaxOutput: t.request.MaxOutput}
	// A reseller's figures are too doubtful for a hard limit.
	if model, known := llm.Lookup(request.Model); known && !model.Resold {
		request.Window, request.MaxInput = model.Window, model.MaxInput
	}
	return agent.LimitOf(t.run.Agent, t.run.Plan.Compaction, request)
}
