package agenttest

import (
	"path/filepath"
	"strings"
	"testing"

	"condenser/internal/agent"
	"condenser/internal/agent/launch"
)

// Requests for some models. Local is one whose window is not known.
var (
	Opus  = agent.Request{Model: "claude-opus-5-6"}
	Haiku = agent.Request{Model: "claude-haiku-4-5-20251001", Window: 200_000, MaxOutput: 32_000}
	GPT   = agent.Request{Model: "gpt-5.2", Window: 400_000, MaxInput: 272_000}
	Local = agent.Request{Model: "local"}
)

// Limit is a user's settings, and the limit that they give a request.
type Limit struct {
	Command, Env string
	Files        Files
	Request      agent.Request
	Tokens, Chat int
}

// CheckLimits prepares a launch with each of the settings, and compares its limit.
func CheckLimits(t *testing.T, limits []Limit) {
	for _, c := range limits {
		t.Run(c.Command+" "+c.Env, func(t *testing.T) {
			home := Launch{Env: c.Env + " GEMINI_API_KEY=k CODEX_API_KEY=k", Files: c.Files}.settle(t, spellings["from Windows"])
			command := strings.Fields(c.Command)
			launcher := launch.For(command[0], agent.Launchers())
			plan, err := launcher.Prepare(launch.Setup{
				Args: command[1:], Folder: filepath.Join(home, "project"), Scratch: t.TempDir(), Control: "/control", Recall: []string{"condenser", "mcp"},
				Upstream: "http://given", Open: func(upstream string) (string, error) { return upstream, nil }, SystemRoot: filepath.Join(home, "etc"),
			})
			if got, want := agent.LimitOf(launcher.Name, plan.Compaction, c.Request), (agent.Limit{Tokens: c.Tokens, Chat: c.Chat}); err != nil || got != want {
				t.Errorf("with %v, the limit for %s is %+v (%v), not %+v", c.Files, c.Request.Model, got, err, want)
			}
		})
	}
}
