package agent

import "condenser/internal/chat"

// Zoo Code continues Roo Code, and words things alike.
var rooCode = Profile{
	Name:      "Roo Code",
	Version:   "its source at 06e199ae, and logs of September 2025",
	Signs:     Signs{UserAgents: []string{"roocode/", "zoocode/"}, Prompts: []string{"Current Workspace Directory: "}},
	Limit:     rooLimit,
	IDHeaders: []string{"X-Roo-Task-Id"},
	RuleFiles: []string{".roorules"},
	Logs: Logs{
		Folders: []LogFolder{
			{Usual: ".vscode-mock/global-storage", Patterns: []string{TaskHistories}},
		},
		Extensions: map[string]string{
			"rooveterinaryinc.roo-cline":        "Roo Code",
			"rooveterinaryinc.roo-code-nightly": "Roo Code",
			"zoocodeorganization.zoo-code":      "Zoo Code",
		},
	},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"read_file"},
		chat.Editing:    {"write_to_file", "apply_diff", "insert_content", "search_and_replace", "edit_file"},
		chat.Shell:      {"execute_command"},
		chat.Planning:   {"update_todo_list"},
		chat.Asking:     {"ask_followup_question"},
		chat.Concluding: {"attempt_completion"},
		chat.Delegating: {"new_task"},
	},
	Framed:    []string{"execute_command"},
	HumanTags: []string{"task", "user_message", "feedback", "answer"},
	Tags: map[string]Meaning{
		"environment_details": {Layout: environmentReport},
		"file_content":        enclosure,
		"folder_content":      enclosure,
	},
	Openings: map[string]Meaning{
		"## Conversation Summary\n":      summary,
		"[ERROR] You did not use a tool": passing,
		"[TASK RESUMPTION]":              aside,
	},
	Quotes: []string{
		`New instructions for task continuation:\s*<user_message>(.*)</user_message>`,
		`\[TASK RESUMPTION\].*?<user_message>(.*)</user_message>`,
		`The user (?:has provided|denied|approved|provided)[^<]{0,300}<(?:feedback|user_message)>(.*?)</(?:feedback|user_message)>`,
		`You seem to be having trouble[^<]{0,300}<feedback>(.*?)</feedback>`,
	},
	Results: Results{
		Handovers:     []string{"Successfully created new task in "},
		Wrappers:      []string{`Command executed[ .].*?\nOutput:`},
		ExitCodes:     []string{`'\. Exit code: `},
		Failures:      []string{`The tool execution failed`, `Missing value for required parameter`, `<error_details>`},
		Refusals:      []string{`Skipping tool [^\n]* due to user rejecting`, `Changes were rejected by the user`},
		Interruptions: []string{`Task was interrupted before this tool call`, `The command was terminated after exceeding`},
	},
}
