package agent

var rooCode = Profile{
	Name:      "Roo Code",
	IDHeaders: []string{"X-Roo-Task-Id"},
}
