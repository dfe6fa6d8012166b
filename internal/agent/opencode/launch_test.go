package opencode_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "opencode with its own provider", Command: "opencode", Env: "CORP=http://corp",
			Files:  agenttest.Files{"project/opencode.jsonc": `{"provider": {"corp": {"options": {"baseURL": "{env:CORP}/v1"}}}, /* mine */ }`},
			Wanted: agenttest.Texts(`"provider":{"corp":{"options":{"baseURL":"via:http://corp/v1"}}}`, `"mcp"`), Unwanted: agenttest.Texts("compaction")},
		{Name: "opencode given Anthropic's own form of URL", Command: "opencode run -m anthropic/claude", Upstream: "http://given", Wanted: agenttest.Texts("via:http://given/v1")},
		{Name: "opencode with a subscription beside a key", Command: "opencode -m anthropic/claude",
			Files:  agenttest.Files{".local/share/opencode/auth.json": `{"openai": {"type": "oauth"}}`},
			Wanted: agenttest.Texts("via:https://api.anthropic.com/v1", "NOTE Models of openai pass")},
		{Name: "opencode on that subscription", Command: "opencode -m openai/gpt", Files: agenttest.Files{".local/share/opencode/auth.json": `{"openai": {"type": "oauth"}}`},
			Wanted: agenttest.Texts("ERROR the provider openai")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "opencode", Request: agenttest.Haiku, Tokens: 168_000},
		{Command: "opencode", Request: agenttest.Local},
		{Command: "opencode", Env: "OPENCODE_DISABLE_AUTOCOMPACT=1", Request: agenttest.Haiku},
		{Command: "opencode", Files: agenttest.Files{"project/opencode.json": `{"compaction": {"auto": false}}`}, Request: agenttest.Haiku},
		{Command: "opencode", Files: agenttest.Files{"project/opencode.json": `{"compaction": {"reserved": 72000}}`}, Request: agenttest.GPT, Tokens: 200_000},
		{Command: "opencode -m openai/gpt-5.2", Request: agenttest.GPT, Tokens: 80_000, Files: agenttest.Files{
			".cache/opencode/models.json": `{"openai": {"models": {"gpt-5.2": {"limit": {"context": 400000, "input": 272000}}}}}`,
			"project/opencode.json":       `{"provider": {"openai": {"models": {"gpt-5.2": {"limit": {"input": 100000}}}}}}`,
		}},
	})
}
