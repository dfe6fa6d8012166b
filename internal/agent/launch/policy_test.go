package launch

import "fmt"

// claudeSaying is a Claude Code whose doctor gives this status for the settings from Anthropic's server.
func claudeSaying(status string) string {
	return "#!/bin/sh\n[ \"$1\" = doctor ] && echo 'Managed settings (remote): " + status + "'"
}

// codexAnswering is a Codex with a ChatGPT sign-in, whose app server answers so of the account and ends with its input.
func codexAnswering(answer string) string {
	return fmt.Sprintf("#!/bin/sh\ncase $1 in\nlogin) echo Logged in using ChatGPT;;\napp-server) echo '{\"id\": 1}'; echo '{\"id\": 2, %s}'; while read -r _; do :; done;;\nesac", answer)
}

func codexRouted(origin, override string) string {
	return codexAnswering(fmt.Sprintf(`"result": {"workspaceRouting": {"backendOrigin": %q, "accountRoutingOverride": %q}}`, origin, override))
}

const denyRules = `{"permissions": {"deny": ["Bash(curl *)"]}}`

var policySituations = []situation{
	{name: "Claude Code with no policy", command: "claude",
		files: files{
			"program": claudeSaying("none configured for this organization"), ".claude/remote-settings.json": "{}",
			".claude/policy-limits.json":            `{"restrictions": {"allow_remote_control": {"allowed": false}, "enforce_isolation": {"allowed": false}}, "compliance_taints": []}`,
			"etc/claude-code/managed-settings.json": `{"forceRemoteSettingsRefresh": true}`,
		}, wanted: has("CLAUDE_CODE_DISABLE_AGENT_VIEW=1", "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING=1", "LIMIT", "Claude subscription", "HAIKU")},
	{name: "Claude Code with a key, and streaming turned off", command: "claude", env: "ANTHROPIC_API_KEY=k CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING=0",
		wanted: has("Remote Control"), unwanted: has("STREAMING", "subscription", "HAIKU")},
	{name: "server-managed settings that Claude Code has kept", command: "claude", upstream: "http://given", observe: true,
		files: files{".claude/remote-settings.json": denyRules}, wanted: has("ERROR your organization gives Claude Code server-managed settings")},
	{name: "ones that it has only just fetched", command: "claude", files: files{"program": claudeSaying("loaded")}, wanted: has("ERROR", "server-managed settings")},
	{name: "ones that it could not fetch", command: "claude", files: files{"program": claudeSaying("fetch failed")}, wanted: has("NOTE Claude Code could not ask")},
	{name: "ones that it must fetch", command: "claude",
		files:  files{"program": claudeSaying("fetch failed"), "etc/claude-code/managed-settings.json": `{"forceRemoteSettingsRefresh": true}`},
		wanted: has("ERROR your organization has Claude Code fetch")},
	{name: "ones that the user's own base URL has put out of force", command: "claude", env: "ANTHROPIC_BASE_URL=http://corp",
		files: files{".claude/remote-settings.json": denyRules}, wanted: has("via:http://corp"), unwanted: has("Remote Control")},
	{name: "a damaged copy of them", command: "claude", files: files{".claude/remote-settings.json": "{"}, wanted: has("via:")},
	{name: "a feature that the organization withholds", command: "claude",
		files: files{".claude/policy-limits.json": `{"restrictions": {"allow_web_fetch": {"allowed": false}}}`}, wanted: has("ERROR", "allow_web_fetch")},
	{name: "a rule that it enforces", command: "claude",
		files: files{".claude/policy-limits.json": `{"restrictions": {"enforce_isolation": {"allowed": true}}}`}, wanted: has("ERROR", "enforce_isolation")},
	{name: "its compliance", command: "claude", files: files{".claude/policy-limits.json": `{"compliance_taints": ["hipaa"]}`}, wanted: has("ERROR", "compliance")},
	{name: "a script that may start Claude Code", command: "my-claude", files: files{".claude/remote-settings.json": denyRules},
		wanted: has("NOTE Requests to Anthropic pass Condenser by", "OPENAI_BASE_URL="), unwanted: has("ANTHROPIC_BASE_URL")},
	{name: "a base URL in a part of the managed settings", command: "claude",
		files: files{"etc/claude-code/managed-settings.d/20-route.json": `{"env": {"ANTHROPIC_BASE_URL": "http://corp"}}`}, wanted: has("ERROR your organization's managed settings fix")},
	{name: "managed MCP servers", command: "claude", files: files{"etc/claude-code/managed-mcp.json": "{}"},
		wanted: has("recalls through its shell", "via:"), unwanted: has("--mcp-config", "mcp__condenser")},
	{name: "no sideloading", command: "claude",
		files: files{
			"etc/claude-code/managed-settings.d/10.json": `{"disableSideloadFlags": true}`, "etc/claude-code/managed-settings.d/20.json.old": `{"disableSideloadFlags": false}`,
		}, wanted: has("recalls through its shell"), unwanted: has("--mcp-config")},

	{name: "a ChatGPT workspace with no region", command: "codex", files: files{"program": codexRouted("https://chatgpt.com", "NO_CONSTRAINT")},
		wanted: has("via:https://chatgpt.com/backend-api/codex")},
	{name: "one at a regional address", command: "codex", upstream: "http://given", files: files{"program": codexRouted("https://us.chatgpt.com", "NO_CONSTRAINT")},
		wanted: has("ERROR your ChatGPT workspace has data residency (at us.chatgpt.com)")},
	{name: "one that a header routes", command: "codex", files: files{"program": codexRouted("https://chatgpt.com", "us")}, wanted: has("ERROR", "data residency")},
	{name: "one whose region is not known", command: "codex", files: files{"program": codexAnswering(`"error": {"message": "discovery failed"}`)},
		wanted: has("ERROR Codex could not tell", "discovery failed")},
	{name: "a base URL that is managed for Codex", command: "codex", env: "CODEX_API_KEY=k",
		files: files{"etc/codex/managed_config.toml": "openai_base_url = 'http://corp'"}, wanted: has("ERROR", "managed_config.toml fixes")},

	{name: "Qwen Code's system settings", command: "qwen", upstream: "http://given", env: "QWEN_CODE_SYSTEM_SETTINGS_PATH=HOME/system.json",
		files: files{"system.json": `{"tools": {"exclude": ["web_fetch"]}}`}, wanted: has(`"exclude":["web_fetch"]`)},
	{name: "ones that can't be read", command: "qwen", upstream: "http://given", env: "QWEN_CODE_SYSTEM_SETTINGS_PATH=HOME/system.json",
		files: files{"system.json": `{"tools": `}, wanted: has("ERROR", "settings can't be kept")},
}

var networkSituations = []situation{
	{name: "a proxy in Claude Code's settings", command: "claude",
		files:  files{".claude/settings.json": `{"env": {"HTTP_PROXY": "http://proxy", "NO_PROXY": "a.test b.test"}}`},
		wanted: has("HTTPSProxy:http://proxy", `"NO_PROXY":"a.test,b.test,127.0.0.1"`)},
	{name: "one from a folder that it doesn't trust yet", command: "claude",
		files: files{"project/.claude/settings.json": `{"env": {"HTTPS_PROXY": "http://stranger"}}`}, wanted: has("ERROR", "not trusted the folder")},
	{name: "one that would be asked for the gateway", command: "claude",
		files: files{"etc/claude-code/managed-settings.json": `{"env": {"HTTPS_PROXY": "http://proxy", "NO_PROXY": "a.test"}}`}, wanted: has("ERROR NO_PROXY", "add 127.0.0.1")},
	{name: "a proxy in Codex's .env", command: "codex", env: "CODEX_API_KEY=k CODEX_CA_CERTIFICATE=mine.pem",
		files:  files{".codex/.env": "HTTPS_PROXY=http://proxy\nCODEX_CA_CERTIFICATE=ignored.pem"},
		wanted: has("HTTPSProxy:http://proxy", "CODEX_CA_CERTIFICATE:mine.pem", "NO_PROXY=127.0.0.1")},
	{name: "a proxy in Gemini CLI's .env", command: "gemini", files: files{".gemini/.env": "GEMINI_API_KEY=k\nhttps_proxy=http://proxy"}, wanted: has("HTTPSProxy:http://proxy")},
	{name: "Qwen Code's proxy", command: "qwen --openai-base-url http://a --proxy http://proxy", wanted: has("HTTPSProxy:http://proxy", "NO_PROXY=127.0.0.1")},
	{name: "aider's certificates", command: "aider", files: files{"project/.env": "SSL_VERIFY=HOME/ca.pem\nSSL_CERTIFICATE=me.pem", "ca.pem": ""},
		wanted: has("SSL_VERIFY:", "File:me.pem", "Unverified:false")},
	{name: "aider told not to verify", command: "aider", files: files{".aider.conf.yml": "verify-ssl: false"}, wanted: has("Unverified:true")},
	{name: "Node told not to verify", command: "pi", env: "NODE_TLS_REJECT_UNAUTHORIZED=0", wanted: has("Unverified:true")},
	{name: "which Codex doesn't heed", command: "codex", env: "CODEX_API_KEY=k NODE_TLS_REJECT_UNAUTHORIZED=0", wanted: has("Unverified:false")},
}
