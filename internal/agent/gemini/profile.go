// Package gemini describes Gemini CLI, as of 0.72.0.
package gemini

import (
	"cmp"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:            "Gemini CLI",
	CompactCommand:  "/compress",
	UserAgents:      []string{"geminicli"},
	Limit:           limit,
	SummaryRequests: []string{summaryTag},
	RuleFiles:       []string{"GEMINI.md"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:   {"read_file", "read_many_files"},
		chat.Editing:   {"replace", "write_file"},
		chat.Shell:     {"run_shell_command"},
		chat.Planning:  {"write_todos"},
		chat.Asking:    {"ask_user"},
		chat.Proposing: {"exit_plan_mode"},
	},
	FlagsFailures: []string{"run_shell_command"},
	FramedByHost:  []string{"run_shell_command"},
	FormedAnswers: []string{"ask_user"},
	Tags:          map[string]profile.Meaning{"session_context": profile.Topic("session"), "state_snapshot": {Kind: chat.Summary, OwnsRest: true}},
	Openings: map[string]profile.Meaning{
		"This is the Gemini CLI. We are setting up": profile.Topic("session"),
		"Here is the user's editor context":         profile.Enclosure,
		"--- Content from referenced files ---":     {Kind: chat.Enclosure, OwnsRest: true},
		"I ran the following shell command:\n```":   profile.MinorEvent,
		"System: Please continue.":                  profile.Passing,
	},
	Reminders: map[string]profile.Meaning{"--- Newly Discovered Project Context ---": profile.ByContent},
	Quotes: []string{
		`User (?:steering update|hints?):\s*<user_input>(.*?)</user_input>`,
		`Plan rejected\. User feedback: (.+?)(?:\n\nThe plan is stored at.*)?$`,
	},
	Appendices: []profile.Appendix{{Open: "--- Newly Discovered Project Context ---", Close: "--- End Project Context ---"}},
	Results: profile.Results{
		profile.Wrappers:      {`<untrusted_context[^>]*>`, `Output: `},
		profile.Trailers:      {`</untrusted_context>`, `\nProcess Group PGID: [^\n]*`, `\nExit Code: [^\n]*`},
		profile.ExitCodes:     {`^Exit Code: `},
		profile.Running:       {`\ACommand moved to background \(PID: `},
		profile.Successes:     {`Successfully (?:modified|created|overwrote)`, `Created new file: `, `Plan approved`},
		profile.NoAnswers:     {`User dismissed`},
		profile.Refusals:      {`Plan rejected\.`, `Tool execution (?:denied by policy|blocked:)`, `\[Operation Cancelled\] (?:Reason: )?User d(?:enied|id not allow)`},
		profile.Interruptions: {`\[Operation Cancelled\]`, `Command was (?:automatically )?cancelled`},
	},
}

// limit is at most the window, since it sends nothing that it expects to overflow.
func limit(r profile.Request, set profile.Settings) profile.Limit {
	window := 1 << 20
	if strings.HasPrefix(r.Model, "gemma-4") {
		window = 256_000
	}
	return profile.Limit{Tokens: profile.Portion(window, min(cmp.Or(set.Share, 0.5), 1))}
}
