package agent

var codex = Profile{
	Name: "Codex",
	// Sub-agents share a session, but not a thread.
	IDHeaders: []string{"Thread-Id"},
}
