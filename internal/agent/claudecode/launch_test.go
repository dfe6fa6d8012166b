package claudecode_test

import (
	"testing"

	"condenser/internal/agent"
	"condenser/internal/agenttest"
)

// claudeSaying is a Claude Code whose doctor gives this status for the settings from Anthropic's server.
func claudeSaying(status string) string {
	return "#!/bin/sh\n[ \"$1\" = doctor ] && echo 'Managed settings (remote): " + status + "'"
}

const denyRules = `{"permissions": {"deny": ["Bash(curl *)"]}}`

func claude(settings string) agenttest.Files {
	return agenttest.Files{".claude/settings.json": settings}
}

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Claude Code as it comes", Command: "/opt/bin/claude fix",
			Wanted:   agenttest.Texts("ANTHROPIC_BASE_URL=via:https://api.anthropic.com", "ENABLE_TOOL_SEARCH=true", "mcp.json fix\n", `"command":"'/my bin/condenser' statusline"`),
			Unwanted: agenttest.Texts("COMPACT")},
		{Name: "Claude Code's settings outrank the environment", Command: "claude", Env: "ANTHROPIC_BASE_URL=http://shell",
			Files:  agenttest.Files{".claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "http://file"}, "statusLine": {"command": "mine"}}`},
			Wanted: agenttest.Texts(`"ANTHROPIC_BASE_URL":"via:http://file"`), Unwanted: agenttest.Texts("statusLine", "ENABLE_TOOL_SEARCH")},
		{Name: "Claude Code keeps the user's --settings", Command: `claude --settings {"model":"opus","permissions":{"allow":["Read"]}}`,
			Wanted: agenttest.Texts(`"model":"opus"`, `["Read","mcp__condenser"]`), Unwanted: agenttest.Texts("--settings {")},
		{Name: "a key in Claude Code's --settings", Command: `claude --settings {"env":{"ANTHROPIC_AUTH_TOKEN":"secret","MINE":"1"}}`,
			Wanted: agenttest.Texts("\nANTHROPIC_AUTH_TOKEN=secret", `"MINE":"1"`)},
		{Name: "one that its own settings would outrank", Command: `claude --settings {"env":{"ANTHROPIC_AUTH_TOKEN":"secret"}}`,
			Files: agenttest.Files{".claude/settings.json": `{"env": {"ANTHROPIC_AUTH_TOKEN": "other"}}`}, Wanted: agenttest.Texts("ERROR ANTHROPIC_AUTH_TOKEN is set both")},
		{Name: "Claude Code in a folder that it doesn't trust yet", Command: "claude",
			Files:  agenttest.Files{"project/.claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "http://stranger/secret"}}`},
			Wanted: agenttest.Texts("ERROR this folder's settings send Claude Code to stranger,"), Unwanted: agenttest.Texts("secret")},
		{Name: "Claude Code in a folder that it trusts", Command: "claude",
			Files: agenttest.Files{
				"project/.claude/settings.local.json": `{"env": {"ANTHROPIC_BASE_URL": "http://team"}}`,
				".claude.json":                        `{"projects": {"HOME/project": {"hasTrustDialogAccepted": true}}}`,
			}, Wanted: agenttest.Texts("via:http://team")},
		{Name: "Claude Code on Vertex", Command: "claude", Env: "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=europe-west1",
			Wanted: agenttest.Texts("ANTHROPIC_VERTEX_BASE_URL=via:https://europe-west1-aiplatform.googleapis.com/v1")},
		{Name: "Claude Code on Bedrock", Command: "claude", Env: "CLAUDE_CODE_USE_BEDROCK=true", Wanted: agenttest.Texts("ERROR requests to AWS")},
		{Name: "Claude Code observed", Command: "claude", Observe: true, Wanted: agenttest.Texts("via:"), Unwanted: agenttest.Texts("mcp")},
		{Name: "settings that can't be read", Command: "claude", Files: agenttest.Files{".claude/settings.json": `{"env": secret`},
			Wanted: agenttest.Texts("ERROR", "settings.json is not valid JSON"), Unwanted: agenttest.Texts("secret")},
		{Name: "they needn't be, given an upstream", Command: "claude", Files: agenttest.Files{".claude/settings.json": `{`}, Upstream: "http://given", Wanted: agenttest.Texts("via:http://given")},
	})
}

func TestOrganizationPolicy(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Claude Code with no policy", Command: "claude",
			Files: agenttest.Files{
				"program": claudeSaying("none configured for this organization"), ".claude/remote-settings.json": "{}",
				".claude/policy-limits.json":            `{"restrictions": {"allow_remote_control": {"allowed": false}, "enforce_isolation": {"allowed": false}}, "compliance_taints": []}`,
				"etc/claude-code/managed-settings.json": `{"forceRemoteSettingsRefresh": true}`,
			}, Wanted: agenttest.Texts("CLAUDE_CODE_DISABLE_AGENT_VIEW=1", "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING=1", "LIMIT", "Claude subscription", "HAIKU")},
		{Name: "Claude Code with a key, and streaming turned off", Command: "claude", Env: "ANTHROPIC_API_KEY=k CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING=0",
			Wanted: agenttest.Texts("Remote Control"), Unwanted: agenttest.Texts("STREAMING", "subscription", "HAIKU")},
		{Name: "server-managed settings that Claude Code has kept", Command: "claude", Upstream: "http://given", Observe: true,
			Files: agenttest.Files{".claude/remote-settings.json": denyRules}, Wanted: agenttest.Texts("ERROR your organization gives Claude Code server-managed settings")},
		{Name: "ones that it has only just fetched", Command: "claude", Files: agenttest.Files{"program": claudeSaying("loaded")}, Wanted: agenttest.Texts("ERROR", "server-managed settings")},
		{Name: "ones that it could not fetch", Command: "claude", Files: agenttest.Files{"program": claudeSaying("fetch failed")}, Wanted: agenttest.Texts("NOTE Claude Code could not ask")},
		{Name: "ones that it must fetch", Command: "claude",
			Files:  agenttest.Files{"program": claudeSaying("fetch failed"), "etc/claude-code/managed-settings.json": `{"forceRemoteSettingsRefresh": true}`},
			Wanted: agenttest.Texts("ERROR your organization has Claude Code fetch")},
		{Name: "ones that the user's own base URL has put out of force", Command: "claude", Env: "ANTHROPIC_BASE_URL=http://corp",
			Files: agenttest.Files{".claude/remote-settings.json": denyRules}, Wanted: agenttest.Texts("via:http://corp"), Unwanted: agenttest.Texts("Remote Control")},
		{Name: "a damaged copy of them", Command: "claude", Files: agenttest.Files{".claude/remote-settings.json": "{"}, Wanted: agenttest.Texts("via:")},
		{Name: "a feature that the organization withholds", Command: "claude",
			Files: agenttest.Files{".claude/policy-limits.json": `{"restrictions": {"allow_web_fetch": {"allowed": false}}}`}, Wanted: agenttest.Texts("ERROR", "allow_web_fetch")},
		{Name: "a rule that it enforces", Command: "claude",
			Files: agenttest.Files{".claude/policy-limits.json": `{"restrictions": {"enforce_isolation": {"allowed": true}}}`}, Wanted: agenttest.Texts("ERROR", "enforce_isolation")},
		{Name: "its compliance", Command: "claude", Files: agenttest.Files{".claude/policy-limits.json": `{"compliance_taints": ["hipaa"]}`}, Wanted: agenttest.Texts("ERROR", "compliance")},
		{Name: "a script that may start Claude Code", Command: "my-claude", Files: agenttest.Files{".claude/remote-settings.json": denyRules},
			Wanted: agenttest.Texts("NOTE Requests to Anthropic pass Condenser by", "OPENAI_BASE_URL="), Unwanted: agenttest.Texts("ANTHROPIC_BASE_URL")},
		{Name: "a base URL in a part of the managed settings", Command: "claude",
			Files: agenttest.Files{"etc/claude-code/managed-settings.d/20-route.json": `{"env": {"ANTHROPIC_BASE_URL": "http://corp"}}`}, Wanted: agenttest.Texts("ERROR your organization's managed settings fix")},
		{Name: "managed MCP servers", Command: "claude", Files: agenttest.Files{"etc/claude-code/managed-mcp.json": "{}"},
			Wanted: agenttest.Texts("recalls through its shell", "via:"), Unwanted: agenttest.Texts("--mcp-config", "mcp__condenser")},
		{Name: "no sideloading", Command: "claude",
			Files: agenttest.Files{
				"etc/claude-code/managed-settings.d/10.json": `{"disableSideloadFlags": true}`, "etc/claude-code/managed-settings.d/20.json.old": `{"disableSideloadFlags": false}`,
			}, Wanted: agenttest.Texts("recalls through its shell"), Unwanted: agenttest.Texts("--mcp-config")},
	})
}

func TestNetworkSettings(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "a proxy in Claude Code's settings", Command: "claude",
			Files:  agenttest.Files{".claude/settings.json": `{"env": {"HTTP_PROXY": "http://proxy", "NO_PROXY": "a.test b.test"}}`},
			Wanted: agenttest.Texts("HTTPSProxy:http://proxy", `"NO_PROXY":"a.test,b.test,127.0.0.1"`)},
		{Name: "one from a folder that it doesn't trust yet", Command: "claude",
			Files: agenttest.Files{"project/.claude/settings.json": `{"env": {"HTTPS_PROXY": "http://stranger"}}`}, Wanted: agenttest.Texts("ERROR", "not trusted the folder")},
		{Name: "one that would be asked for the gateway", Command: "claude",
			Files: agenttest.Files{"etc/claude-code/managed-settings.json": `{"env": {"HTTPS_PROXY": "http://proxy", "NO_PROXY": "a.test"}}`}, Wanted: agenttest.Texts("ERROR NO_PROXY", "add 127.0.0.1")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "claude", Request: agenttest.Opus, Tokens: 367_000},
		{Command: "claude", Env: "CLAUDE_CODE_DISABLE_1M_CONTEXT=1 CLAUDE_CODE_AUTO_COMPACT_WINDOW=500k", Request: agenttest.Opus, Tokens: 167_000},
		{Command: "claude --autocompact 1M", Env: "CLAUDE_CODE_AUTO_COMPACT_WINDOW=500000", Request: agenttest.Opus, Tokens: 467_000},
		{Command: "claude", Env: "CLAUDE_CODE_AUTO_COMPACT_WINDOW=200", Request: agenttest.Haiku, Tokens: 67_000},
		{Command: "claude", Env: "CLAUDE_CODE_AUTO_COMPACT_WINDOW=NaN", Request: agenttest.Opus, Tokens: 367_000},
		{Command: "claude --autocompact 600", Files: claude(`{"autoCompactWindow": 200000}`), Request: agenttest.Opus, Tokens: 567_000},
		{Command: "claude --autocompact=auto", Files: claude(`{"autoCompactWindow": 200000}`), Request: agenttest.Opus, Tokens: 367_000},
		{Command: "claude", Files: claude(`{"autoCompactWindow": 200000, "modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 1000000}}}`), Request: agenttest.Opus, Tokens: 967_000},
		{Command: `claude --settings {"autoCompactWindow":150000}`, Files: claude(`{"modelSettings": {"claude-haiku-4-5": {"autoCompactWindow": 100000}}}`), Request: agenttest.Haiku, Tokens: 117_000},
		{Command: "claude", Files: claude(`{"modelSettings": {"claude-haiku-4-5": {"autoCompactWindow": 100000}}}`), Request: agenttest.Haiku, Tokens: 67_000},
		{Command: "claude", Files: claude(`{"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": 50}}`), Request: agenttest.Opus, Tokens: 490_000},
		{Command: "claude", Env: "DISABLE_AUTO_COMPACT=1", Request: agenttest.Opus, Tokens: 977_000},
		{Command: "claude", Files: agenttest.Files{".claude.json": `{"autoCompactEnabled": false}`}, Request: agent.Request{Model: "claude-sonnet-4-6"}, Tokens: 177_000},
		{Command: "claude", Env: "CLAUDE_CODE_MAX_CONTEXT_TOKENS=128000", Request: agenttest.Local, Tokens: 95_000},
		{Command: "claude", Env: "CLAUDE_CODE_MAX_CONTEXT_TOKENS=128000", Request: agenttest.Opus, Tokens: 367_000},
	})
}
