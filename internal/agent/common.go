package agent

import (
	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// commonProfile applies to every agent. It has the names that most of them share, and what Condenser itself writes.
var commonProfile = profile.Profile{
	RuleFiles: []string{"AGENTS.md"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"read", "read_file"},
		chat.Editing:    {"edit", "write", "apply_patch"},
		chat.Shell:      {"bash", "powershell"},
		chat.Planning:   {"todowrite"},
		chat.Asking:     {"ask_user", "question"},
		chat.Delegating: {"task", "agent"},
	},
	Tags: map[string]profile.Meaning{"system-reminder": profile.ByContent, "bash-input": profile.MinorEvent, "bash-stdout": profile.Enclosure},
	Openings: map[string]profile.Meaning{
		chat.CondensedTag: profile.Summary, chat.HandoverOpening: profile.Passing, chat.HistoryStart: profile.Passing, chat.MemoryTag: profile.Passing,
	},
	Results: profile.Results{
		profile.Successes: {`Success\. Updated the following files`},
		profile.Failures:  {`Error: `, `MCP error`, `apply_patch verification failed`},
		profile.Answers:   {`(?i:(?:the )?(?:user|human)(?:'s)? (?:has )?(?:answer|repl|respon|select|chose|said)\w*\s*:)`},
	},
}
