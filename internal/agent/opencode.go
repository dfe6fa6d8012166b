package agent

var opencode = Profile{
	Name:      "opencode",
	RuleFiles: []string{"GEMINI.md", "copilot-instructions.md"},
	IDHeaders: []string{"X-Opencode-Session"},
}
