package gateway

import (
	"net/http"
	"slices"
	"strings"

	"condenser/internal/agent"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session"
)

// An agent that describes its tools in words has a system prompt far longer than a title's or a commit message's.
const agentPromptBytes = 4000

// taskHeader lets any client name its task.
const taskHeader = "X-Condenser-Task"

// idHeaders name a conversation, the narrowest first.
var idHeaders = append([]string{taskHeader}, agent.IDHeaders()...)

// fromAgent tells an agent's turn from a title, a probe or a summary: it leaves the model a choice of tools.
func fromAgent(r *wire.Request) bool {
	hasTools := r.Tools != nil || len(r.System) >= agentPromptBytes
	return hasTools && r.MaxOutput != 1 && !r.ForcesTool
}

// conversation is what the request says of where it belongs.
func (t *turn) conversation() session.Conversation {
	r, header := t.request, t.out.Header
	c := session.Conversation{
		Format: r.Format, ID: conversationID(header), Tools: r.Tools, History: t.history,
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

// conversationID ignores prompt_cache_key, which some clients share between all their conversations.
func conversationID(header http.Header) string {
	for _, name := range idHeaders {
		// A sub-agent that has no id of its own must not be taken for its parent.
		isParents := name == "X-Claude-Code-Session-Id" && agent.IsSubagent(header)
		if id := header.Get(name); id != "" && !isParents {
			return id
		}
	}
	return ""
}

// isLabel spots the headers by which Claude Code says what a request is.
func isLabel(name string) bool {
	return strings.HasPrefix(name, "X-Claude-Code-") || strings.HasSuffix(name, "-Request-Class")
}

// endpointOf is where a request goes, with its own key, for writing summaries.
func endpointOf(r *wire.Request, out *http.Request) llm.Endpoint {
	base := *out.URL
	base.Path, base.RawPath = r.Base, ""
	header := out.Header.Clone()
	// A summary is no turn of the agent's conversation.
	for name := range header {
		if slices.Contains(idHeaders, name) || strings.HasPrefix(name, "X-Codex-") || name == "X-Client-Request-Id" || isLabel(name) {
			delete(header, name)
		}
	}
	return llm.Endpoint{API: string(r.Format), BaseURL: base.String(), Model: r.Model, Header: header, OwnClient: r.OwnClient}
}
