// Package copilot describes GitHub Copilot CLI, as of 1.0.102 and a log of June 2026.
package copilot

import (
	"cmp"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:             "Copilot CLI",
	PromptPhrases:    []string{"You are the GitHub Copilot CLI"},
	Limit:            limit,
	CountsOwnHistory: true,
	RuleFiles:        []string{"copilot-instructions.md"},
	Tools:            map[chat.Purpose][]string{chat.Reading: {"view"}, chat.Editing: {"create"}},
	TodoTools:        []profile.TodoTool{{Matches: writesTodoTable, Apply: todosAfterSQL}},
	Tags:             map[string]profile.Meaning{"current_datetime": profile.Passing, "system_reminder": profile.ByContent, "sql_tables": profile.Passing},
	Results: profile.Results{
		Trailers:  []string{`<shellId: [^\n]*>`},
		ExitCodes: []string{`^<shellId: \S+ completed with exit code `},
		Refusals:  []string{`Permission to run this tool was denied`},
		Answers:   []string{`User (?:responded|selected): `},
	},
}

// limit reads the Window of the settings as the room for input alone.
func limit(r profile.Request, set profile.Settings) profile.Limit {
	return profile.Limit{Tokens: profile.Portion(cmp.Or(set.Window, r.MaxInput, r.Window-r.MaxOutput), cmp.Or(set.Share, 0.8))}
}
