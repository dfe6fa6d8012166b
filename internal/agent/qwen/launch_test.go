package qwen_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Qwen Code with a list of models", Command: "qwen",
			Files:  agenttest.Files{".qwen/settings.json": `{"modelProviders": {"openai": [{"id": "a", "baseUrl": "http://a/v1"}, {"id": "b", "baseUrl": "http://b", "imageOnly": true}]}}`},
			Wanted: agenttest.Texts(`"via:http://a/v1"`, `"http://b"`)},
		{Name: "Qwen Code with keys in that list", Command: "qwen",
			Files: agenttest.Files{".qwen/settings.json": `{"modelProviders": {"openai": [{"baseUrl": "http://a/v1",
			"generationConfig": {"customHeaders": {"X-Api-Key": "secret", "Authorization": "Bearer $MINE"}}}]}}`},
			Wanted: agenttest.Texts(`"X-Api-Key":"${CONDENSER_CARRIED_KEY_0}"`, "CONDENSER_CARRIED_KEY_0=secret", `"Bearer $MINE"`)},
		{Name: "Qwen Code with a flag", Command: "qwen --openai-base-url http://a/v1 -p go", Wanted: agenttest.Texts("ARGS -p go", "OPENAI_BASE_URL=via:http://a/v1")},
		{Name: "Qwen Code with nothing", Command: "qwen", Wanted: agenttest.Texts("ERROR", "/auth")},
	})
}

func TestOrganizationPolicy(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Qwen Code's system settings", Command: "qwen", Upstream: "http://given", Env: "QWEN_CODE_SYSTEM_SETTINGS_PATH=HOME/system.json",
			Files: agenttest.Files{"system.json": `{"tools": {"exclude": ["web_fetch"]}}`}, Wanted: agenttest.Texts(`"exclude":["web_fetch"]`)},
		{Name: "ones that can't be read", Command: "qwen", Upstream: "http://given", Env: "QWEN_CODE_SYSTEM_SETTINGS_PATH=HOME/system.json",
			Files: agenttest.Files{"system.json": `{"tools": `}, Wanted: agenttest.Texts("ERROR", "settings can't be kept")},
	})
}

func TestNetworkSettings(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Qwen Code's proxy", Command: "qwen --openai-base-url http://a --proxy http://proxy", Wanted: agenttest.Texts("HTTPSProxy:http://proxy", "NO_PROXY=127.0.0.1")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "qwen", Request: agenttest.Haiku, Tokens: 167_000},
		{Command: "qwen", Request: agenttest.Local, Tokens: 250_000, Files: agenttest.Files{".qwen/settings.json": `{"context": {"autoCompactThreshold": 0.5},
			"modelProviders": {"openai": [{"id": "local", "generationConfig": {"contextWindowSize": 500000}}]}}`}},
	})
}
