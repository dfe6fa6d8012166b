package agent

var claudeCode = Profile{
	Name:      "Claude Code",
	IDHeaders: []string{"X-Claude-Code-Agent-Id", "X-Claude-Code-Session-Id"},
}
