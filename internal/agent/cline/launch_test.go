package cline_test

import (
	"testing"

	"condenser/internal/agenttest"
)

const clineWithKey = `{"lastUsedProvider": "openrouter", "providers": {"openrouter": {"settings": {"apiKey": "secret", "model": "m"}},
	"cline": {"settings": {"auth": {"refreshToken": "token"}}}}}`

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Cline's key is in no file", Command: "cline go", Files: agenttest.Files{".cline/data/settings/providers.json": clineWithKey},
			Wanted: agenttest.Texts("OPENROUTER_API_KEY=secret", `"baseUrl":"via:https://openrouter.ai/api/v1"`, "--compaction off go"), Unwanted: agenttest.Texts(`"secret"`, "token")},
		{Name: "Cline's own account", Command: "cline -P cline", Files: agenttest.Files{".cline/data/settings/providers.json": clineWithKey},
			Wanted: agenttest.Texts("CLINE_API_BASE_URL=via:https://api.cline.bot"), Unwanted: agenttest.Texts("PROVIDER_SETTINGS")},
		{Name: "Cline with a key that it takes only from a file", Command: "cline -P openai-compatible",
			Files:  agenttest.Files{".cline/data/settings/providers.json": `{"providers": {"openai-compatible": {"settings": {"headers": {"api-key": "secret"}}}}}`},
			Wanted: agenttest.Texts(`ERROR the agent's setting "api-key"`)},
		{Name: "Cline with MCP servers of its own", Command: "cline",
			Files:  agenttest.Files{".cline/data/settings/cline_mcp_settings.json": `{"mcpServers": {"db": {"command": "db", "args": ["secret"]}}}`},
			Wanted: agenttest.Texts("NOTE Cline has MCP servers of yours"), Unwanted: agenttest.Texts("MCP_SETTINGS_PATH")},
		{Name: "Cline with a data folder of its own", Command: "cline --data-dir here", Wanted: agenttest.Texts("ERROR", "CLINE_DATA_DIR")},
		{Name: "Cline with another sign-in", Command: "cline -P openai-codex", Wanted: agenttest.Texts("ERROR", "cline auth")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "cline", Request: agenttest.GPT, Tokens: 183_600},
		{Command: "cline -P openai-compatible", Request: agenttest.GPT},
		{Command: "cline -P openai-compatible", Request: agenttest.GPT, Tokens: 60_750, Files: agenttest.Files{
			".cline/data/settings/providers.json": `{"providers": {"openai-compatible": {"settings": {"contextWindow": 100000}}}}`,
		}},
		{Command: "cline --compaction off", Request: agenttest.GPT},
		{Command: "cline", Files: agenttest.Files{".cline/data/settings/global-settings.json": `{"compactionEnabled": false}`}, Request: agenttest.GPT},
	})
}
