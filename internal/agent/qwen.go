package agent

import "condenser/internal/chat"

// Qwen Code began as a fork of Gemini CLI, and words its reminders and notifications as Claude Code does.
var qwenCode = Profile{
	Name:       "Qwen Code",
	Version:    "0.24.4",
	Signs:      Signs{UserAgents: []string{"qwencode/"}, Prompts: []string{"You are Qwen Code"}},
	Limit:      qwenLimit,
	RuleFiles:  []string{"QWEN.md"},
	Tools:      map[chat.Purpose][]string{chat.Planning: {"todo_write"}, chat.Asking: {"ask_user_question"}},
	Openings:   map[string]Meaning{"This is the Qwen Code. We are setting up": topic("session")},
	Quotes:     []string{`\[User message received during tool execution\]: (.+)`},
	Appendices: []Appendix{{Open: "[User message received during tool execution]: "}},
	Results: Results{
		Trailers: []string{`\nSignal: \(none\)`, `\nError: \(none\)`},
		Running:  []string{`\ABackground agent launched[^\n]*\ntask_id: `},
		Refusals: []string{`Plan execution was not approved`},
		Answers:  []string{`User has provided the following answers:`},
	},
}
