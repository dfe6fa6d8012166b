package launch_test

import (
	"net/http"
	"testing"

	"condenser/internal/agent"
	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "an unknown command", Command: "mytool --flag", Env: "OPENAI_API_BASE=http://local/v1 HTTPS_PROXY=http://proxy NO_PROXY=corp",
			Wanted: agenttest.Texts("ARGS --flag\n", "OPENAI_BASE_URL=via:http://local/v1", "ANTHROPIC_BASE_URL=via:https://api.anthropic.com", "no_proxy=corp,127.0.0.1")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "my-wrapper", Request: agent.Request{Model: "claude-opus-5-6", Header: http.Header{"User-Agent": {"claude-cli/2"}}}, Tokens: 367_000},
	})
}
