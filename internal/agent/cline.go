package agent

var cline = Profile{
	Name:      "Cline",
	IDHeaders: []string{"X-Task-Id"},
}
