package agent

import "condenser/internal/chat"

// Cline shares much of its wording with Roo Code, which began as a fork of it.
var cline = Profile{
	Name:    "Cline",
	Version: "3.0.76 (the command line), and the extension's source at 008b035a",
	Signs:   Signs{UserAgents: []string{"cline/"}, Prompts: []string{"You are Cline"}},
	Limit:   clineLimit, CountsOwnHistory: true,
	IDHeaders: []string{"X-Task-Id"},
	RuleFiles: []string{".clinerules", ".cursorrules"},
	Logs: Logs{
		Folders: []LogFolder{
			{Variable: "CLINE_DATA_DIR", Patterns: []string{TaskHistories, "sessions/*/*.messages.json"}},
			{Variable: "CLINE_DIR", Usual: ".cline", Patterns: []string{"data/" + TaskHistories, "data/sessions/*/*.messages.json"}, Overridden: "CLINE_DATA_DIR"},
		},
		Extensions: map[string]string{"saoudrizwan.claude-dev": "Cline"},
	},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"read_files"},
		chat.Editing:    {"replace_in_file", "editor"},
		chat.Shell:      {"run_commands"},
		chat.Asking:     {"ask_question"},
		chat.Concluding: {"plan_mode_respond", "submit_and_exit"},
	},
	HumanTags: []string{"user_input"},
	Tags:      map[string]Meaning{"explicit_instructions": byContent, "mode_notice": mode},
	Openings: map[string]Meaning{
		"# TODO LIST UPDATE":                        passing,
		"# task_progress":                           passing,
		"[NOTE] Some previous conversation history": aside,
		"(The user did not provide a new message.":  passing,
	},
	Quotes: []string{
		`New message to respond to with plan_mode_respond[^\n]*\n<user_message>(.*)</user_message>`,
		`\[The user has switched to ACT MODE[^<]{0,300}<user_message>(.*)</user_message>`,
	},
	Appendices: []Appendix{{"The user provided the following feedback:\n<feedback>", "</feedback>"}},
	Results: Results{
		Failures: []string{`Tool \[\w+\] was not executed`},
		Refusals: []string{`Access to [^\n]* is blocked by`, `This tool cannot be used in PLAN MODE`},
	},
}
