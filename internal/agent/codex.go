package agent

import "condenser/internal/chat"

// With its default models, Codex makes every call from a script: see script.go.
var codex = Profile{
	Name:    "Codex",
	Version: "0.177.3, and logs of earlier releases",
	Signs:   Signs{UserAgents: []string{"codex"}},
	Limit:   codexLimit,
	// Sub-agents share a session, but not a thread.
	IDHeaders: []string{"Thread-Id"},
	RuleFiles: []string{"AGENTS.md", "AGENTS.override.md"},
	Logs: Logs{Folders: []LogFolder{
		{Variable: "CODEX_HOME", Usual: ".codex", Patterns: []string{"sessions/*/*/*/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl"}},
	}},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"view_image"},
		chat.Editing:    {"apply_patch"},
		chat.Shell:      {"shell", "local_shell", "shell_command", "exec_command", "exec"},
		chat.Planning:   {"update_plan"},
		chat.Asking:     {"request_user_input"},
		chat.Delegating: {"spawn_agent", "wait_agent"},
		chat.Unplaced:   {"write_stdin", "send_input"},
	},
	Framed: []string{"exec_command", "shell_command"},
	Tags: map[string]Meaning{
		"environment_context":      topic("environment"),
		"user_instructions":        topic("user instructions"),
		"permissions instructions": topic("permissions"),
		"collaboration_mode":       mode,
		"personality_spec":         topic("personality"),
		"model_switch":             topic("model"),
		"skill":                    skill,
		"turn_aborted":             aside,
		"user_shell_command":       aside,
		"subagent_notification":    {Layout: jobReport},
	},
	Openings: map[string]Meaning{
		"Another language model started to solve": summary,
		"# AGENTS.md instructions":                ruleFile,
		"Warning: apply_patch was requested via":  event,
		"<image name=":                            passing,
		"</image>":                                passing,
	},
	// The editor extension puts what is open or attached before the request.
	Quotes: []string{
		`# Context from my IDE setup:.*?## My request for Codex:(.*)`,
		`# Files mentioned by the user:.*?## My request for Codex:(.*)`,
	},
	Reminders: map[string]Meaning{"# Context from my IDE setup:": enclosure, "# Files mentioned by the user:": enclosure},
	Results: Results{
		Wrappers:      []string{`Chunk ID: .*?\nOutput:`, `Exit code: .*?\nOutput:`, `Wall time: .*?\nOutput:`, `Command: .*?\nOutput:`},
		ExitCodes:     []string{`^Process exited with code `},
		Running:       []string{`^Process running with session ID `},
		Failures:      []string{`apply_patch verification failed`, `(?:exec_command|write_stdin) failed`, `failed (?:to parse function|in sandbox)`},
		Refusals:      []string{`(?:patch|exec command) rejected`, `exec_command failed[^\n]{0,80}Rejected\(`},
		Interruptions: []string{`aborted$`, `(?:Wall time: [^\n]*\n)?(?:command )?aborted by user`},
	},
}
