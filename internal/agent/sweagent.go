package agent

import "condenser/internal/chat"

var sweAgent = Profile{
	Name: "SWE-agent",
	Tools: map[chat.Purpose][]string{
		chat.Shell: {"bash"},
	},
	ExitCodes: []string{`^<returncode>`},
	Wrappers:  []string{`OBSERVATION:`, `<returncode>.*?<output>`},
	Failures:  []string{`No replacement was performed`},
}
