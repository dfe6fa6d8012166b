package copilot_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Copilot CLI", Command: "copilot", Env: "COPILOT_PROVIDER_BASE_URL=http://a", Wanted: agenttest.Texts("COPILOT_PROVIDER_BASE_URL=via:http://a", "--additional-mcp-config=@")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "copilot", Request: agenttest.Haiku, Tokens: 134_400},
		{Command: "copilot", Env: "COPILOT_PROVIDER_MAX_PROMPT_TOKENS=100000 COPILOT_BACKGROUND_COMPACTION_THRESHOLD=0.5", Request: agenttest.Haiku, Tokens: 50_000},
	})
}
