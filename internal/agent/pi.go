package agent

var pi = Profile{
	Name:    "pi",
	Version: "0.73.1",
	Signs:   Signs{UserAgents: []string{"pi-coding-agent", "pi ("}, Prompts: []string{"operating inside pi, a coding agent harness"}},
	Limit:   piLimit,
	Logs: Logs{Folders: []LogFolder{
		{Variable: "PI_CODING_AGENT_DIR", Usual: ".pi/agent", Patterns: []string{"sessions/*/*.jsonl"}},
		{Variable: "PI_CODING_AGENT_SESSION_DIR", Patterns: []string{"*.jsonl"}},
	}},
	Openings: map[string]Meaning{"The conversation history before this point was compacted": summary},
	Results: Results{
		Trailers:      []string{`\(Command exited with code -?\d+\)`, `Command exited with code -?\d+`},
		ExitCodes:     []string{`^\(?Command exited with code `},
		Interruptions: []string{`Skipped due to queued user message`, `Operation aborted`},
		Stopped:       []string{`Command aborted$`, `Command timed out after \d+ seconds$`},
	},
}
