// Package qwen describes Qwen Code, as of 0.24.4. It began as a fork of Gemini CLI, and words its reminders and notifications as Claude Code does.
package qwen

import (
	"cmp"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:          "Qwen Code",
	Borrows:       []string{"Gemini CLI", "Claude Code"},
	UserAgents:    []string{"qwencode/"},
	PromptPhrases: []string{"You are Qwen Code"},
	Limit:         limit,
	IsSummary:     isSummary,
	FormedAnswers: []string{"ask_user_question"},
	RuleFiles:     []string{"QWEN.md"},
	Tools:         map[chat.Purpose][]string{chat.Planning: {"todo_write"}, chat.Asking: {"ask_user_question"}},
	Openings:      map[string]profile.Meaning{"This is the Qwen Code. We are setting up": profile.Topic("session")},
	Quotes:        []string{`\[User message received during tool execution\]: (.+)`},
	Appendices:    []profile.Appendix{{Open: "[User message received during tool execution]: "}},
	Results: profile.Results{
		profile.Trailers:      {`\nSignal: \(none\)`, `\nError: \(none\)`},
		profile.LateExitCodes: {`\nExit Code: (-?\d+)\nSignal:`},
		profile.Running:       {`\ABackground agent launched[^\n]*\ntask_id: `},
		profile.Successes:     {`The file: [^\n]* has been updated`, `User approved`},
		profile.NoAnswers:     {`User declined to answer`},
		profile.Refusals:      {`Plan execution was not approved`},
		profile.Answers:       {`User has provided the following answers:`},
	},
}

func isSummary(text string) bool {
	const endReach = 300
	return strings.Contains(text[max(0, len(text)-endReach):], "\nResume the prior task using the summary above.")
}

func limit(r profile.Request, set profile.Settings) profile.Limit {
	const reserve = 33_000
	limit := profile.Portion(r.Window, min(cmp.Or(set.Share, 0.85), 1))
	if r.Window > reserve {
		limit = min(limit, r.Window-reserve)
	}
	return profile.Limit{Tokens: limit}
}
