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
	Tools:            map[chat.Purpose][]string{chat.Reading: {"view"}, chat.Editing: {"create"}, chat.Proposing: {"exit_plan_mode"}},
	FormedAnswers:    []string{"ask_user"},
	Quotes:           []string{`The user rejected this tool call\. User feedback: (.+)`},
	TodoTools:        []profile.TodoTool{{Matches: writesTodoTable, Apply: todosAfterSQL}},
	Tags:             map[string]profile.Meaning{"current_datetime": profile.Passing, "system_reminder": profile.ByContent, "sql_tables": profile.Passing},
	Openings:         map[string]profile.Meaning{"You have not yet marked the task as complete using the": profile.Passing},
	Results: profile.Results{
		profile.Trailers:  {`<shellId: [^\n]*>`},
		profile.ExitCodes: {`^<shellId: \S+ completed with exit code `},
		profile.Running:   {`^<command with (?:shellId|id): `, `^<command started in (?:detached )?background with shellId: `},
		profile.Successes: {`Created file [^\n]* with \d+ characters`, `File [^\n]* updated with changes`, `(?:Added|Modified|Deleted) \d+ file\(s\)`, `Plan approved`},
		profile.Refusals:  {`Permission to run this tool was denied`, `The user rejected this tool call`},
		profile.NoAnswers: {`The user is not available to respond`},
	},
}

// limit reads the Window of the settings as the room for input alone.
func limit(r profile.Request, set profile.Settings) profile.Limit {
	return profile.Limit{Tokens: profile.Portion(cmp.Or(set.Window, r.MaxInput, r.Window-r.MaxOutput), cmp.Or(set.Share, 0.8))}
}
