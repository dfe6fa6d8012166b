package agent

import "condenser/internal/chat"

var cline = Profile{
	Name:      "Cline",
	RuleFiles: []string{".clinerules", ".cursorrules"},
	IDHeaders: []string{"X-Task-Id"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:  {"read_files"},
		chat.Editing:  {"replace_in_file", "editor"},
		chat.Shell:    {"run_commands"},
		chat.Speaking: {"plan_mode_respond", "ask_question", "submit_and_exit"},
	},
}
