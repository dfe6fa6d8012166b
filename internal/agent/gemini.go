package agent

import "condenser/internal/chat"

var geminiCLI = Profile{
	Name:      "Gemini CLI",
	Version:   "0.72.0",
	Signs:     Signs{UserAgents: []string{"geminicli"}},
	Limit:     geminiLimit,
	RuleFiles: []string{"GEMINI.md"},
	Logs: Logs{Folders: []LogFolder{
		{Variable: "GEMINI_CLI_HOME", Usual: ".", Patterns: []string{".gemini/tmp/*/chats/session-*.json*"}},
	}},
	Tools: map[chat.Purpose][]string{
		chat.Reading:   {"read_many_files"},
		chat.Editing:   {"replace", "write_file"},
		chat.Shell:     {"run_shell_command"},
		chat.Planning:  {"write_todos"},
		chat.Asking:    {"ask_user"},
		chat.Proposing: {"exit_plan_mode"},
	},
	Candid: []string{"run_shell_command"},
	Framed: []string{"run_shell_command"},
	Tags:   map[string]Meaning{"session_context": topic("session"), "state_snapshot": {Kind: chat.Summary, OwnsRest: true}},
	Openings: map[string]Meaning{
		"This is the Gemini CLI. We are setting up": topic("session"),
		"Here is the user's editor context":         enclosure,
		"--- Content from referenced files ---":     {Kind: chat.Enclosure, OwnsRest: true},
		"System: Please continue.":                  passing,
	},
	Reminders: map[string]Meaning{"--- Newly Discovered Project Context ---": byContent},
	Quotes: []string{
		`User (?:steering update|hints?):\s*<user_input>(.*?)</user_input>`,
		`Plan rejected\. User feedback: (.+?)(?:\n\nThe plan is stored at.*)?$`,
	},
	Appendices: []Appendix{{"--- Newly Discovered Project Context ---", "--- End Project Context ---"}},
	Results: Results{
		Wrappers:      []string{`<untrusted_context[^>]*>`, `Output: `},
		Trailers:      []string{`</untrusted_context>`, `\nProcess Group PGID: [^\n]*`, `\nExit Code: [^\n]*`},
		ExitCodes:     []string{`^Exit Code: `},
		Running:       []string{`\ACommand moved to background \(PID: `},
		Refusals:      []string{`Plan rejected\.`, `\[Operation Cancelled\] (?:Reason: )?User d(?:enied|id not allow)`},
		Interruptions: []string{`\[Operation Cancelled\]`, `Command was (?:automatically )?cancelled`},
	},
}
