// Package cline describes Cline, as of 3.0.76 (the command line) and the extension's source at 008b035a.
// It shares its log format and much of its wording with Roo Code, which began as a fork of it.
package cline

import (
	"cmp"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:             "Cline",
	Borrows:          []string{"Roo Code"},
	UserAgents:       []string{"cline/"},
	PromptPhrases:    []string{"You are Cline"},
	Limit:            limit,
	CountsOwnHistory: true,
	Headers:          profile.Headers{IDs: []string{"X-Task-Id"}},
	CompactionAdvice: "turn off its Auto Compact (in a terminal, `condenser run -- cline` does that)",
	RuleFiles:        []string{".clinerules", ".cursorrules"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"read_files"},
		chat.Editing:    {"replace_in_file", "editor"},
		chat.Shell:      {"run_commands"},
		chat.Asking:     {"ask_question"},
		chat.Concluding: {"plan_mode_respond", "submit_and_exit"},
	},
	TodoArguments: []string{"task_progress"},
	HumanTags:     []string{"user_input"},
	Tags:          map[string]profile.Meaning{"explicit_instructions": profile.ByContent, "mode_notice": profile.Mode},
	Openings: map[string]profile.Meaning{
		"# TODO LIST UPDATE": profile.Passing,
		"[SYSTEM] ":          profile.Event,
		"# task_progress":    profile.Passing,
		"[NOTE] Some previous conversation history": profile.MinorEvent,
		"(The user did not provide a new message.":  profile.Passing,
	},
	Quotes: []string{
		`New message to respond to with plan_mode_respond[^\n]*\n<user_message>(.*)</user_message>`,
		`\[The user has switched to ACT MODE[^<]{0,300}<user_message>(.*)</user_message>`,
	},
	Appendices: []profile.Appendix{{Open: "The user provided the following feedback:\n<feedback>", Close: "</feedback>"}},
	Results: profile.Results{
		profile.RecordLists: {`\[\{"query":`},
		profile.Successes:   {`The content was successfully saved`, `The user made the following updates to your content`},
		profile.Failures:    {`Tool \[\w+\] was not executed`},
		profile.Refusals: {
			`Access to [^\n]* is blocked by`, `This tool cannot be used in PLAN MODE`,
			`Tool \S+ (?:was blocked by a runtime hook|is disabled by policy)`, `Tool execution was denied`,
		},
	},
}

func limit(r profile.Request, _ profile.Settings) profile.Limit {
	// It takes three characters for a token, where providers count about four.
	const realPerCounted = 0.75
	return profile.Limit{Tokens: profile.Portion(cmp.Or(r.MaxInput, profile.Portion(r.Window, 0.9)), 0.9*realPerCounted)}
}
