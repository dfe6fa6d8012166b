package pi_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "pi", Command: "pi -p go", Wanted: agenttest.Texts("ARGS --extension ", "condenser.js -p go", "registerProvider")},
		{Name: "pi's package manager", Command: "pi install x", Wanted: agenttest.Texts("ARGS install x")},
	})
}

func TestNetworkSettings(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Node told not to verify", Command: "pi", Env: "NODE_TLS_REJECT_UNAUTHORIZED=0", Wanted: agenttest.Texts("Unverified:true")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "pi", Request: agenttest.Haiku, Tokens: 183_616},
		{Command: "pi", Files: agenttest.Files{"project/.pi/settings.json": `{"compaction": {"enabled": false}}`}, Request: agenttest.Haiku},
		{Command: "pi", Request: agenttest.Local, Tokens: 60_000, Files: agenttest.Files{
			".pi/agent/settings.json": `{"compaction": {"reserveTokens": 4000}}`,
			".pi/agent/models.json":   `{"providers": {"mine": {"models": [{"id": "local", "contextWindow": 64000}]}}}`,
		}},
	})
}
