package agent

import "condenser/internal/chat"

var codex = Profile{
	Name:      "Codex",
	RuleFiles: []string{"AGENTS.md"},
	IDHeaders: []string{"Thread-Id"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"view_image"},
		chat.Editing:    {"apply_patch"},
		chat.Shell:      {"shell", "local_shell", "shell_command", "exec_command", "exec"},
		chat.Planning:   {"update_plan"},
		chat.Speaking:   {"request_user_input"},
		chat.Delegating: {"wait_agent"},
	},
	ExitCodes: []string{`^Process exited with code `},
	Running:   []string{`Process running with session ID `},
	Wrappers:  []string{`(?:Chunk ID:|Exit code:|Wall time:|Command:) .*?\nOutput:`},
	Failures:  []string{`apply_patch verification failed`},
}
