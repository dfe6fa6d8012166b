// Package opencode describes opencode, as of 1.19.5.
package opencode

import (
	"cmp"
	"net/http"

	"condenser/internal/agent/profile"
	"condenser/internal/agent/roo"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:            "opencode",
	RewindCommand:   "/undo",
	UserAgents:      []string{"opencode/"},
	Limit:           limit,
	Headers:         profile.Headers{IDs: []string{"X-Opencode-Session"}, IsSubagent: func(h http.Header) bool { return h.Get("X-Parent-Session-Id") != "" }},
	SummaryRequests: []string{"prompt for continuing our conversation"},
	Tools:           map[chat.Purpose][]string{chat.Asking: {"question"}, chat.Switching: {"plan_enter", "plan_exit"}},
	// Kilo's exports can't be told from opencode's, and have Roo Code's report.
	Tags: map[string]profile.Meaning{"file_content": profile.Enclosure, "environment_details": roo.Profile.Tags["environment_details"]},
	Openings: map[string]profile.Meaning{
		"Called the Read tool with the following input:": profile.Enclosure,
		"<path>":     profile.Enclosure,
		`<task id="`: {JobReport: true},
		"The following tool was executed by the user":                profile.MinorEvent,
		"Continue if you have next steps, or stop and ask":           profile.Passing,
		"Summarize the task tool output above and continue with you": profile.Passing,
	},
	Reminders: map[string]profile.Meaning{"Instructions from: ": profile.RuleFile},
	Quotes: []string{
		`The user rejected permission to use this specific tool call with the following feedback: (.+)`,
		`<system-reminder>\s*The user sent the following message:\s*(.+?)\s*(?:Please address this message[^<]*)?</system-reminder>$`,
	},
	FormedAnswers: []string{"question"},
	Results: profile.Results{
		profile.Wrappers:       {`task_id: \w+ \([^\n]*\)`, `<task id="[^"]*" state="completed">`, `<task_result>`},
		profile.Trailers:       {`</task>`, `</task_result>`},
		profile.Successes:      {`Edit applied successfully`, `Wrote file successfully`},
		profile.Answers:        {`User has answered your questions:`},
		profile.AnswerTrailers: {`\. You can now continue with the user's answers in mind\.`},
		profile.NoAnswers:      {`Unanswered$`},
		profile.Failures:       {`Subagent failed`, `<task id="[^"]*" state="error">`},
		profile.Refusals:       {`The user rejected permission`, `The user has specified a rule which prevents`, `The user dismissed`},
		profile.Interruptions:  {`Tool execution aborted`},
		profile.Stopped:        {`User aborted the command`, `tool terminated command after exceeding timeout`},
	},
}

// limit is Kilo's too, which adds the setting for a share.
func limit(r profile.Request, set profile.Settings) profile.Limit {
	const longestReply, usualReserve = 32_000, 20_000
	reply := cmp.Or(r.MaxOutput, longestReply)
	usable := r.Window - reply
	if r.MaxInput > 0 {
		usable = r.MaxInput - cmp.Or(set.Reserve, min(usualReserve, reply))
	}
	return profile.Limit{Tokens: min(usable, profile.Portion(r.Window, cmp.Or(set.Share, 1)))}
}
