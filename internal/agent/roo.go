package agent

import "condenser/internal/chat"

var rooCode = Profile{
	Name:      "Roo Code",
	RuleFiles: []string{".roorules"},
	IDHeaders: []string{"X-Roo-Task-Id"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"read_file"},
		chat.Editing:    {"write_to_file", "apply_diff", "insert_content", "search_and_replace", "edit_file"},
		chat.Shell:      {"execute_command"},
		chat.Planning:   {"update_todo_list"},
		chat.Speaking:   {"attempt_completion", "ask_followup_question"},
		chat.Delegating: {"new_task"},
	},
	ExitCodes: []string{`'\. Exit code: `},
	Wrappers:  []string{`Command executed .*?\nOutput:`},
	Failures:  []string{`The tool execution failed`},
}
