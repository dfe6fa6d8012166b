package agent

// Kilo's command line is built on opencode, and adds an <environment_details> report as Roo Code does.
var kilo = Profile{
	Name:      "Kilo",
	Version:   "7.7.7",
	Signs:     Signs{UserAgents: []string{"kilo/", "kilo-code/"}},
	Limit:     opencodeLimit,
	RuleFiles: []string{".kilocoderules"},
}
