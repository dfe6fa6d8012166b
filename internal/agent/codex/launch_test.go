package codex_test

import (
	"fmt"
	"testing"

	"condenser/internal/agenttest"
)

// codexAnswering is a Codex with a ChatGPT sign-in, whose app server answers so of the account and ends with its input.
func codexAnswering(answer string) string {
	return fmt.Sprintf("#!/bin/sh\ncase $1 in\nlogin) echo Logged in using ChatGPT;;\napp-server) echo '{\"id\": 1}'; echo '{\"id\": 2, %s}'; while read -r _; do :; done;;\nesac", answer)
}

func codexRouted(origin, override string) string {
	return codexAnswering(fmt.Sprintf(`"result": {"workspaceRouting": {"backendOrigin": %q, "accountRoutingOverride": %q}}`, origin, override))
}

var codexModels = agenttest.Files{".codex/models_cache.json": `{"models": [{"slug": "gpt-5.2", "context_window": 300000, "max_context_window": 800000}]}`}

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Codex with a profile", Command: "codex -p work exec -c model=gpt-5 go",
			Files:  agenttest.Files{".codex/config.toml": "[model_providers.corp]\nbase_url = 'http://corp/v1'\n", ".codex/work.config.toml": "model_provider = 'corp'"},
			Wanted: agenttest.Texts(`exec -c model=gpt-5 -c model_providers.corp.base_url="via:http://corp/v1"`, "mcp_servers.condenser.command")},
		{Name: "Codex with a key", Command: "codex", Env: "CODEX_API_KEY=k", Wanted: agenttest.Texts(`ARGS -c openai_base_url="via:https://api.openai.com/v1"`)},
		{Name: "Codex with ChatGPT", Command: "codex", Files: agenttest.Files{"program": "#!/bin/sh\necho Logged in using ChatGPT >&2"},
			Wanted: agenttest.Texts(`openai_base_url="via:https://chatgpt.com/backend-api/codex"`)},
		{Name: "Codex signed out", Command: "codex", Wanted: agenttest.Texts("ERROR", "codex login")},
	})
}

func TestOrganizationPolicy(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "a ChatGPT workspace with no region", Command: "codex", Files: agenttest.Files{"program": codexRouted("https://chatgpt.com", "NO_CONSTRAINT")},
			Wanted: agenttest.Texts("via:https://chatgpt.com/backend-api/codex")},
		{Name: "one at a regional address", Command: "codex", Upstream: "http://given", Files: agenttest.Files{"program": codexRouted("https://us.chatgpt.com", "NO_CONSTRAINT")},
			Wanted: agenttest.Texts("ERROR your ChatGPT workspace has data residency (at us.chatgpt.com)")},
		{Name: "one that a header routes", Command: "codex", Files: agenttest.Files{"program": codexRouted("https://chatgpt.com", "us")}, Wanted: agenttest.Texts("ERROR", "data residency")},
		{Name: "one whose region is not known", Command: "codex", Files: agenttest.Files{"program": codexAnswering(`"error": {"message": "discovery failed"}`)},
			Wanted: agenttest.Texts("ERROR Codex could not tell", "discovery failed")},
		{Name: "a base URL that is managed for Codex", Command: "codex", Env: "CODEX_API_KEY=k",
			Files: agenttest.Files{"etc/codex/managed_config.toml": "openai_base_url = 'http://corp'"}, Wanted: agenttest.Texts("ERROR", "managed_config.toml fixes")},
	})
}

func TestNetworkSettings(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "a proxy in Codex's .env", Command: "codex", Env: "CODEX_API_KEY=k CODEX_CA_CERTIFICATE=mine.pem",
			Files:  agenttest.Files{".codex/.env": "HTTPS_PROXY=http://proxy\nCODEX_CA_CERTIFICATE=ignored.pem"},
			Wanted: agenttest.Texts("HTTPSProxy:http://proxy", "CODEX_CA_CERTIFICATE:mine.pem", "NO_PROXY=127.0.0.1")},
		{Name: "which Codex doesn't heed", Command: "codex", Env: "CODEX_API_KEY=k NODE_TLS_REJECT_UNAUTHORIZED=0", Wanted: agenttest.Texts("Unverified:false")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "codex", Files: codexModels, Request: agenttest.GPT, Tokens: 270_000},
		{Command: "codex -c model_context_window=1000000", Files: codexModels, Request: agenttest.GPT, Tokens: 720_000},
		{Command: "codex -c model_auto_compact_token_limit=100000", Files: codexModels, Request: agenttest.GPT, Tokens: 100_000},
		{Command: "codex -c model_auto_compact_token_limit=900000", Files: codexModels, Request: agenttest.Local, Tokens: 244_800},
	})
}
