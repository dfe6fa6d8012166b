package agent

import "condenser/internal/chat"

var copilot = Profile{
	Name:    "Copilot CLI",
	Version: "1.0.102, and a log of June 2026",
	Signs:   Signs{Prompts: []string{"You are the GitHub Copilot CLI"}},
	Limit:   copilotLimit, CountsOwnHistory: true,
	RuleFiles: []string{"copilot-instructions.md"},
	Logs: Logs{Folders: []LogFolder{
		{Variable: "COPILOT_HOME", Usual: ".copilot", Patterns: []string{"session-state/*/events.jsonl"}},
	}},
	Tools: map[chat.Purpose][]string{chat.Reading: {"view"}, chat.Editing: {"create"}},
	Tags:  map[string]Meaning{"current_datetime": passing, "system_reminder": byContent, "sql_tables": passing},
	Results: Results{
		Trailers:  []string{`<shellId: [^\n]*>`},
		ExitCodes: []string{`^<shellId: \S+ completed with exit code `},
		Refusals:  []string{`Permission to run this tool was denied`},
		Answers:   []string{`User (?:responded|selected): `},
	},
}
