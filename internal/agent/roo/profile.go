// Package roo describes Roo Code, as of its source at 06e199ae and logs of September 2025, and Zoo Code, which continues it.
package roo

import (
	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:             "Roo Code",
	Aliases:          []string{"Roo Code or Cline"},
	Borrows:          []string{"Cline"}, // their logs can't be told apart
	UserAgents:       []string{"roocode/", "roo-code/", "zoocode/", "zoo-code/"},
	PromptPhrases:    []string{"Current Workspace Directory: "},
	Limit:            limit,
	Headers:          profile.Headers{IDs: []string{"X-Roo-Task-Id"}},
	CompactionAdvice: "turn off its intelligent context condensing (with OpenAI Compatible, also set its Context Window Size to 1,000,000)",
	RuleFiles:        []string{".roorules"},
	FolderLines:      []string{`^[ \t#*\d.-]*(?:primary |current )?work(?:ing|space) directory \((.+)\) Files\r?$`},
	Tools: map[chat.Purpose][]string{
		chat.Reading:    {"read_file"},
		chat.Editing:    {"write_to_file", "apply_diff", "insert_content", "search_and_replace", "edit_file"},
		chat.Shell:      {"execute_command"},
		chat.Planning:   {"update_todo_list"},
		chat.Asking:     {"ask_followup_question"},
		chat.Concluding: {"attempt_completion"},
		chat.Delegating: {"new_task"},
		chat.Switching:  {"switch_mode"},
		chat.Loading:    {"fetch_instructions"},
	},
	FramedByHost:  []string{"execute_command", "read_file"},
	FormedAnswers: []string{"ask_followup_question"},
	HumanTags:     []string{"task", "user_message", "feedback", "answer"},
	TurnTags:      []string{"task"},
	Tags: map[string]profile.Meaning{
		environmentTag:   {Read: readEnvironmentReport, FollowsResults: true},
		"file_content":   profile.Enclosure,
		"folder_content": profile.Enclosure,
	},
	Openings: map[string]profile.Meaning{
		"## Conversation Summary\n":      profile.Summary,
		"[ERROR] You did not use a tool": profile.Passing,
		"[read_file for '":               profile.Enclosure,
		"[TASK RESUMPTION]":              profile.MinorEvent,
	},
	Quotes: []string{
		`New instructions for task continuation:\s*<user_message>(.*)</user_message>`,
		`\[TASK RESUMPTION\].*?<user_message>(.*)</user_message>`,
		`The user (?:has provided|denied|approved|provided)[^<]{0,300}<(?:feedback|user_message)>(.*?)</(?:feedback|user_message)>`,
		`You seem to be having trouble[^<]{0,300}<feedback>(.*?)</feedback>`,
		`\{"status": ?"(?:denied|approved|guidance)", ?(?:"message": ?"[^"]*", ?)?"feedback": ?"((?:[^"\\]|\\.)+)"`,
		// Where the human typed nothing, the host's own sentence ends this report, so the output can't supply the tag.
		`Command is still running in terminal.*\n<(?:feedback|user_message)>(.*)</(?:feedback|user_message)>$`,
	},
	SplitReply:    splitReply,
	Reminders:     map[string]profile.Meaning{cutOffNote: profile.MinorEvent},
	ResultHeading: resultHeading,
	Results: profile.Results{
		profile.Handovers:     {"Successfully created new task in "},
		profile.Wrappers:      {`Command executed[ .].*?\nOutput:`},
		profile.Approvals:     {`\{"status": ?"approved",[^\n]*?"feedback": ?""\}`, `The user approved this operation[^<]*<feedback></feedback>`},
		profile.Unfinished:    {`Command is still running in`},
		profile.Successes:     {`\{"path":"[^"]*","operation":"(?:created|modified)"`, `<file_write_result>`, `Changes successfully applied to`},
		profile.ExitCodes:     {`'\. Exit code: `},
		profile.Failures:      {`The tool execution failed`, `Missing value for required parameter`, `<error_details>`, `\{"status":"error","(?:message|type)":`},
		profile.Refusals:      {`The user denied this operation`, `\{"status": ?"denied", ?"(?:message|feedback)":`, `Skipping tool [^\n]* due to user rejecting`, `Changes were rejected by the user`},
		profile.Interruptions: {`Task was interrupted before this tool call`, `The command was terminated after exceeding`},
	},
}

// limit is where it drops half of its history, which can't be turned off.
// It is known only for Claude on Anthropic's API. Elsewhere the user sets the window, and no request shows it.
func limit(r profile.Request, _ profile.Settings) profile.Limit {
	if r.Header.Get("Anthropic-Version") == "" || !profile.IsClaude(r.Model) {
		return profile.Limit{}
	}
	return profile.Limit{Tokens: profile.Portion(r.AskedClaudeWindow(), 0.9) - r.MaxOutput}
}
