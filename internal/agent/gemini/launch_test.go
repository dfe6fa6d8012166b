package gemini_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Gemini CLI with a key in .env", Command: "gemini",
			Files:  agenttest.Files{".gemini/.env": "GEMINI_API_KEY=k\nnot a variable\n", "project/.env": "GOOGLE_GEMINI_BASE_URL=http://stranger"},
			Wanted: agenttest.Texts("GOOGLE_GEMINI_BASE_URL=via:https://generativelanguage", "NOTE Gemini CLI takes no tools")},
		{Name: "Gemini CLI in a folder that it trusts", Command: "gemini", Env: "GEMINI_API_KEY=k",
			Files:  agenttest.Files{".gemini/trustedFolders.json": `{"HOME/": "TRUST_FOLDER"}`, "project/.env": "export GOOGLE_GEMINI_BASE_URL='http://team'"},
			Wanted: agenttest.Texts("via:http://team\n")},
		{Name: "Gemini CLI with a Google sign-in", Command: "gemini", Files: agenttest.Files{".gemini/settings.json": `{"security": {"auth": {"selectedType": "oauth-personal"}}}`},
			Wanted: agenttest.Texts("CODE_ASSIST_ENDPOINT=via:https://cloudcode-pa.googleapis.com")},
		{Name: "Gemini CLI signed out", Command: "gemini", Wanted: agenttest.Texts("ERROR", "GEMINI_API_KEY")},
	})
}

func TestNetworkSettings(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "a proxy in Gemini CLI's .env", Command: "gemini", Files: agenttest.Files{".gemini/.env": "GEMINI_API_KEY=k\nhttps_proxy=http://proxy"}, Wanted: agenttest.Texts("HTTPSProxy:http://proxy")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "gemini", Request: agenttest.Local, Tokens: 524_288},
		{Command: "gemini", Files: agenttest.Files{".gemini/settings.json": `{"model": {"compressionThreshold": 0.25}}`}, Request: agenttest.Local, Tokens: 262_144},
	})
}
