package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"condenser/internal/llm/llmtest"
)

const (
	// The reason stands in the middle of its task, where no briefing looks.
	decisionRequest = "Decide what parse_price does with a negative amount."
	decisionReason  = "because the billing importer already catches that one"
	decisionReply   = "I chose ValueError over a custom exception, " + decisionReason + ". " + finished
	openRequest     = "Now rename the cart module."
	whyQuestion     = "Why did we choose ValueError?"
	projectNote     = "Prices are whole cents."
	memoryTag       = "<project_memory>"
)

// besides is another agent of the same user, in the same folder. Its model says only that it has finished.
func (m *machine) besides(h pluginHost) *reader {
	other := &machine{agent: h.agent, t: m.t, home: m.home, project: m.project, temp: m.temp, enabled: true}
	other.realWindow, other.startsInPackage = true, false
	r := other.newReader(nil)
	h.enable(other)
	return r
}

// asksWhy starts a session, and returns all of its first request.
func (r *reader) asksWhy(command []string) string {
	before := len(r.taken())
	r.converse(command, whyQuestion)
	return r.taken()[before].System + r.taken()[before].Text
}

func TestADecisionInClaudeCodeComesBackInEveryAgentOfItsProject(t *testing.T) {
	claude := haikuHost()
	needs(t, claude.agent)
	m := claude.newMachine(t, true)
	var hasDecided atomic.Bool
	var last atomic.Pointer[llmtest.Request]
	m.startProvider(func(request llmtest.Request) llmtest.Reply {
		if !isTurn(request) {
			return llmtest.Reply{Text: ownSummary}
		}
		if last.Store(&request); !hasDecided.Swap(true) {
			return llmtest.Reply{Text: decisionReply}
		}
		return finish(request)
	})
	m.condenser("enable", "claude", "--project-memory")
	m.condenser("project", "pin", projectNote)
	decided := []string{decisionRequest, openRequest, "/clear", whyQuestion}
	m.converse(claude.command, decided...)
	m.expect("the request after /clear", last.Load().Text, memoryTag, projectNote, decisionReason)
	if strings.Count(last.Load().Text, memoryTag) != 1 {
		t.Errorf("the request after /clear is:\n%s", tail(last.Load().Text))
	}

	m.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "First")
	worktree, elsewhere := m.project+"-worktree", m.project+"-other"
	m.git("worktree", "add", worktree)
	for _, h := range []pluginHost{codexHost(), piHost(), opencodeHost()} {
		if !isListed(h.agent) {
			continue
		}
		r := m.besides(h)
		if h.addsOnly {
			r.startProject(elsewhere, projectRule)
			if sent := r.asksWhy(h.command); strings.Contains(sent, memoryTag) || strings.Contains(sent, decisionReason) {
				t.Errorf("another repository was told:\n%s", tail(sent))
			}
		}
		r.project = worktree
		told := strings.TrimSpace(r.condenser("project"))
		r.expect(h.name+"'s first request", r.asksWhy(h.command), memoryTag, projectNote, told, decisionReason)
	}
	m.enabled = false
	m.converse(claude.command, whyQuestion)
	m.expect("the first request under condenser run", last.Load().Text, memoryTag, projectNote, decisionReason)

	var archived string
	for _, taskID := range gjson.Get(m.condenser("tasks", "--all", "--json"), "tasks.#.taskId").Array() {
		archived += m.condenser("export", taskID.Str, "--format", "markdown")
	}
	if strings.Contains(archived, projectNote) || strings.Count(archived, decisionReason) != 1 {
		t.Errorf("what the agents were told has been archived as their own:\n%s", tail(archived))
	}
}
