package gateway

import (
	"cmp"
	"net/http"
	"strings"

	"condenser/internal/agent"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session"
)

// agentPromptBytes is the size from which a system prompt is assumed to describe tools in prose.
// The prompts that ask for a title or a commit message are far shorter.
const agentPromptBytes = 4000

// taskHeader lets any client name its task.
const taskHeader = "X-Condenser-Task"

// fromAgent tells an agent's turn from a title, a probe or a summary: it leaves the model a choice of tools.
func fromAgent(r *wire.Request) bool {
	hasTools := r.Tools != nil || len(r.System) >= agentPromptBytes
	return hasTools && r.MaxOutput != 1 && !r.ForcesTool
}

// conversation is what the request says of where it belongs.
func (t *turn) conversation() session.Conversation {
	r, header := t.request, t.out.Header
	// prompt_cache_key is no id: some clients share one between all their conversations.
	id := cmp.Or(header.Get(taskHeader), agent.ConversationID(header))
	c := session.Conversation{
		Format: r.Format, ID: id, Tools: r.Tools, History: t.history,
		UserAgent: t.out.UserAgent(), Launched: t.private != nil, Label: agent.LabelOf(header),
	}
	c.SystemAsksSummary = r.Tools == nil && len(r.System) < agentPromptBytes && agent.AsksForSummary(string(r.System))
	if t.private != nil {
		c.Project, c.Agent = t.private.Project, t.launchedAgent
	}
	if profile := agent.Recognize(header, r.System); profile != nil {
		c.Agent = profile.Name
	}
	return c
}

// endpointOf is where a request goes, with its own key, for writing summaries.
func endpointOf(r *wire.Request, out *http.Request) llm.Endpoint {
	base := *out.URL
	base.Path, base.RawPath = r.Base, ""
	header := out.Header.Clone()
	// A summary call must not look like a part of the agent's conversation.
	for name := range header {
		if name == taskHeader || agent.IsTurnHeader(name) || name == "X-Client-Request-Id" || strings.HasSuffix(name, "-Request-Class") {
			delete(header, name)
		}
	}
	return llm.Endpoint{API: string(r.Format), BaseURL: base.String(), Model: r.Model, Header: header, OwnClient: r.OwnClient}
}
