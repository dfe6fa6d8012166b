package aider_test

import (
	"testing"

	"condenser/internal/agent"
	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "aider", Command: "aider a.py", Files: agenttest.Files{".aider.conf.yml": "openai-api-base: http://a/v1\nset-env:\n  - MY_KEY=secret\n", "project/.env": "ANTHROPIC_API_BASE=http://b"},
			Wanted: agenttest.Texts("ARGS a.py --max-chat-history-tokens", `AIDER_SET_ENV=["MY_KEY=secret","OPENAI_BASE_URL=via:http://a/v1","ANTHROPIC_API_BASE=via:http://b"`)},
		{Name: "aider with assignments in the environment", Command: "aider", Env: "AIDER_SET_ENV=[A=1,OPENAI_API_BASE=http://a]",
			Wanted: agenttest.Texts(`["A=1","OPENAI_API_BASE=http://a","OPENAI_BASE_URL=via:http://a"`)},
		{Name: "aider with assignments as flags", Command: "aider --set-env A=1", Wanted: agenttest.Texts("ARGS --set-env A=1 --set-env=OPENAI_BASE_URL=via:")},
	})
}

func TestNetworkSettings(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "aider's certificates", Command: "aider", Files: agenttest.Files{"project/.env": "SSL_VERIFY=HOME/ca.pem\nSSL_CERTIFICATE=me.pem", "ca.pem": ""},
			Wanted: agenttest.Texts("SSL_VERIFY:", "File:me.pem", "Unverified:false")},
		{Name: "aider told not to verify", Command: "aider", Files: agenttest.Files{".aider.conf.yml": "verify-ssl: false"}, Wanted: agenttest.Texts("Unverified:true")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "aider", Request: agenttest.Local, Chat: 8192},
		{Command: "aider", Request: agent.Request{Window: 32_000}, Chat: 2000},
		{Command: "aider", Files: agenttest.Files{".aider.conf.yml": "max-chat-history-tokens: 30000"}, Request: agenttest.GPT, Chat: 30_000},
		{Command: "aider", Env: "AIDER_MAX_CHAT_HISTORY_TOKENS=20000", Files: agenttest.Files{".aider.conf.yml": "max-chat-history-tokens: 30000"}, Request: agenttest.GPT, Chat: 20_000},
		{Command: "aider --max-chat-history-tokens 500", Env: "AIDER_MAX_CHAT_HISTORY_TOKENS=20000", Request: agenttest.GPT, Chat: 500},
	})
}
