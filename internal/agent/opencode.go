package agent

var opencode = Profile{
	Name:      "opencode",
	IDHeaders: []string{"X-Opencode-Session"},
}
