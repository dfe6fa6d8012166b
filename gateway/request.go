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

// agentPromptBytes is the size from which a system prompt is assumed to describe tools in prose.
// The prompts that ask for a title or a commit message are far shorter.
const agentPromptBytes = 4000

// taskHeader lets any client name its task.
const taskHeader = "X-Condenser-Task"

// idHeaders are the headers that identify a conversation, the most specific first.
var idHeaders = append([]string{taskHeader}, agent.IDHeaders()...)

// fromAgent reports whether a request is an agent's turn, rather than a request for a title, a probe or a summary.
// Only a turn lets the model choose among tools.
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

// conversationID returns the id in the request's headers, or "". The body's prompt_cache_key is no substitute,
// because some clients use one key for all their conversations.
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

// isLabel reports whether a header is one of those in which Claude Code states a request's kind.
func isLabel(name string) bool {
	return strings.HasPrefix(name, "X-Claude-Code-") || strings.HasSuffix(name, "-Request-Class")
}

// endpointOf returns the request's upstream, model and credentials as an endpoint for summary calls.
func endpointOf(r *wire.Request, out *http.Request) llm.Endpoint {
	base := *out.URL
	base.Path, base.RawPath = r.Base, ""
	header := out.Header.Clone()
	// A summary call must not look like a part of the agent's conversation.
	for name := range header {
		if slices.Contains(idHeaders, name) || strings.HasPrefix(name, "X-Codex-") || name == "X-Client-Request-Id" || isLabel(name) {
			delete(header, name)
		}
	}
	return llm.Endpoint{API: string(r.Format), BaseURL: base.String(), Model: r.Model, Header: header, OwnClient: r.OwnClient}
}
