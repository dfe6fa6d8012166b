package kilo_test

import (
	"testing"

	"condenser/internal/agenttest"
)

func TestLauncher(t *testing.T) {
	agenttest.CheckLaunches(t, []agenttest.Launch{
		{Name: "Kilo", Command: "kilocode", Env: "OPENAI_API_KEY=k", Files: agenttest.Files{".config/kilo/kilo.json": `{"model": "openai/gpt"}`},
			Wanted: agenttest.Texts("KILO_CONFIG_CONTENT=", "via:https://api.openai.com/v1")},
	})
}

func TestLimitFollowsTheUsersSettings(t *testing.T) {
	agenttest.CheckLimits(t, []agenttest.Limit{
		{Command: "kilo", Files: agenttest.Files{"project/kilo.json": `{"compaction": {"threshold_percent": 50}}`}, Request: agenttest.Haiku, Tokens: 100_000},
	})
}
