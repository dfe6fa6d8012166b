package agent

import "condenser/internal/chat"

var claudeCode = Profile{
	Name:      "Claude Code",
	RuleFiles: []string{"CLAUDE.md"},
	IDHeaders: []string{"X-Claude-Code-Agent-Id", "X-Claude-Code-Session-Id"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"read", "notebookread"},
		chat.Editing:    {"edit", "write", "multiedit", "notebookedit"},
		chat.Shell:      {"bash"},
		chat.Planning:   {"todowrite", "taskcreate", "taskupdate"},
		chat.Speaking:   {"exitplanmode", "askuserquestion"},
		chat.Delegating: {"task", "agent"},
	},
	ExitCodes: []string{`^Exit code:? `},
	Wrappers:  []string{`<tool_use_error>`, `Exit code \d+`},
	Failures:  []string{`<tool_use_error>`},
}
