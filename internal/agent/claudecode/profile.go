// Package claudecode describes Claude Code, as of 2.1.358, and its logs from 2.0 on.
package claudecode

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
	"condenser/internal/network"
)

const agentHeader, sessionHeader, classHeader = "X-Claude-Code-Agent-Id", "X-Claude-Code-Session-Id", "X-Claude-Code-Request-Class"

// interjection passes on what the human typed in mid-turn.
const interjection = `The user sent (?:a new message while you were working|the following message):\s*(.+?)` +
	`(?:\n\n(?:IMPORTANT:|This is how|Please address|Address th)[^<]*)?`

const goalOpening = `A session-scoped Stop hook is now active with condition: "`

var subagentClasses = []string{"subagent", "workflow"}

var Profile = profile.Profile{
	Name:          "Claude Code",
	RewindCommand: "/rewind", CompactCommand: "/compact", RestoresInstructions: true,
	UserAgents:    []string{"claude-cli/"},
	Limit:         limit,
	StopsWhenFull: true,
	Headers: profile.Headers{
		IDs: []string{agentHeader, sessionHeader}, Session: sessionHeader, Prefixes: []string{"X-Claude-Code-"},
		IsSubagent: func(h http.Header) bool {
			return h.Get(agentHeader) != "" || slices.Contains(subagentClasses, h.Get(classHeader))
		},
		Label: func(h http.Header) (class, trigger string) {
			return h.Get(classHeader), cmp.Or(h.Get("X-Claude-Code-Compaction"), h.Get("X-Claude-Code-Context-Compacted"))
		},
		MainTurns: []string{"main"}, SubagentTurns: subagentClasses, Compactions: []string{"compaction"}, SideQuestions: []string{"auxiliary"},
		UserTriggers: []string{"manual"},
	},
	Certificates: network.Variables{Client: "CLAUDE_CODE_CLIENT_CERT", Key: "CLAUDE_CODE_CLIENT_KEY", Passphrase: "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE"},
	RuleFiles:    []string{"CLAUDE.md", "CLAUDE.local.md"},
	Tools: map[chat.Purpose][]string{
		chat.Reading:   {"notebookread"},
		chat.Editing:   {"multiedit", "notebookedit"},
		chat.Planning:  {"taskcreate", "taskupdate"},
		chat.Asking:    {"askuserquestion"},
		chat.Proposing: {"exitplanmode"},
		chat.Loading:   {"skill"},
		chat.Switching: {"enterplanmode"},
		chat.Moving:    {"enterworktree", "exitworktree"},
	},
	FlagsFailures: []string{"Bash", "PowerShell", "Edit", "MultiEdit", "Write", "NotebookEdit", "Grep", "Glob", "WebFetch", "WebSearch"},
	FormedAnswers: []string{"AskUserQuestion"},
	TodoTools:     todoTools,
	HumanTags:     []string{"command-args"},
	Tags: map[string]profile.Meaning{
		"command-name":            {Read: readSlashCommand},
		"command-message":         {Kind: chat.Passing, Expands: true},
		"local-command-caveat":    profile.Passing,
		"local-command-stdout":    {Read: readCommandOutput},
		"local-command-stderr":    profile.MinorEvent,
		"bash-stderr":             profile.Enclosure,
		"ide_opened_file":         profile.Enclosure,
		"ide_selection":           profile.Enclosure,
		"ide_diagnostics":         profile.Enclosure,
		"new-diagnostics":         profile.Enclosure,
		"task-notification":       {JobReport: true, OwnsRest: true},
		"teammate-message":        {Kind: chat.Event, OwnsRest: true},
		"user-prompt-submit-hook": profile.ByContent,
		"total_tokens":            profile.Passing,
	},
	Openings: map[string]profile.Meaning{
		"This session is being continued from a previous conversation": profile.Summary,
		"Base directory for this skill:":                               profile.Skill,
		"[Request interrupted":                                         profile.MinorEvent,
		"Stop hook feedback:":                                          profile.Event,
		"Operation stopped by hook:":                                   profile.Event,
		"Caveat: The messages below":                                   profile.Passing,
		"[Image: source:":                                              profile.Passing,
		"[Image: original ":                                            profile.Passing,
		"[Image #":                                                     profile.Passing.Before(`\d+\]$`),
		"[Your previous response had no visible output":                profile.Passing,
		"[SYSTEM NOTIFICATION - NOT USER INPUT]":                       profile.Event,
		"Output token limit hit. Resume directly":                      profile.Passing,
		goalOpening:                                                    {Kind: chat.Goal, Objective: goalCondition},
		"Tool loaded.":                                                 profile.Passing,
		"Your response was cut off because it exceeded":                profile.Passing,
		"Your tool call was malformed and could not be parsed.":        profile.Passing,
		"Continue from where you left off. This session moved":         profile.Event,
	},
	Reminders: map[string]profile.Meaning{
		"Contents of ":                           profile.RuleFile,
		"# Environment":                          profile.Topic("environment"),
		"Plan mode still active":                 profile.Passing, // it refers to the full notice, and must not replace it
		"The TodoWrite tool hasn't been used":    profile.Passing,
		"The task tools haven't been used":       profile.Passing,
		"This is a reminder that your todo list": profile.Passing,
		"Your todo list has changed":             profile.Passing,
		"The user opened the file":               profile.Enclosure,
		"The user selected the lines":            profile.Enclosure,
		"Result of calling the ":                 profile.Enclosure,
		"Whenever you read a file, you should":   profile.Passing, // it follows every read
		"Token usage: ":                          profile.Passing,
		"USD budget: ":                           profile.Passing,
		"Note: ":                                 profile.MinorEvent,
		"Warning: the file exists but":           profile.Passing,
		"The following skills are available":     profile.Topic("skills"),
	},
	Quotes: []string{
		`The user doesn't want to proceed with this tool use\..*?the user said:\n(.+?)(?:\n\nNote: The user's next message.*)?$`,
		`User has answered your questions: (.+?)(?:\. You can now continue.*)?$`, // to 2.1.80
		`Your questions have been answered: (.+?)(?:\. You can now continue.*)?$`,
		`The user answered: (".+?)(?:\. Read the answers.*)?$`,
		`<system-reminder>\s*` + interjection + `\s*</system-reminder>$`,
		interjection + `$`,
	},
	Results: profile.Results{
		profile.Wrappers:       {`<tool_use_error>`, `Exit code \d+`},
		profile.Trailers:       {`</tool_use_error>`, `<usage>.*</usage>`, `\nagentId: \w+ \([^\n]*\)`},
		profile.ExitCodes:      {`^Exit code:? `, `^<exit_code>`},
		profile.Running:        {`\ACommand [^\n]*? background (?:with |\()ID: `, `\AMonitor started \(task `, `\AAsync agent launched[^\n]*\nagentId: `},
		profile.Successes:      {`The file [^\n]* has been updated`, `File created successfully at`, `User has approved (?:your|the) plan`},
		profile.Failures:       {`<tool_use_error>`},
		profile.Refusals:       {`The user doesn't want to (?:proceed|take this action)`, `Permission (?:to use|for this) [^\n]* denied`, `Claude requested permissions to`},
		profile.Interruptions:  {`\[(?:Request|Tool call) interrupted`, `<tool_use_error>Cancelled`, `The user doesn't want to proceed[^\n]*this call was stopped while running`},
		profile.Stopped:        {`Command was aborted before completion`},
		profile.Plans:          {`## Approved Plan[^\n]*\n`},
		profile.AnswerNotes:    {`\(no option selected\)(?: selected preview:\n.*?)? (?:user )?notes: `, `"(?: selected preview:\n.*?)? (?:user )?notes: `, `" selected preview:\n.*`},
		profile.NoAnswers:      {`The user did not answer the questions`, `\[User dismissed`, `\(no option selected\)$`},
		profile.SkillLaunches:  {"Launching skill: "},
		profile.SkillPointers:  {`(?:<system-reminder>\s*)?Skill /?(\S+) is already loaded`},
		profile.ResultPointers: {`(?:<system-reminder>\s*)?(?:This file is already in your context|(?:Wasted call\W+f|F)ile unchanged since (?:your )?last [Rr]ead)`},
	},
}

// goalCondition returns the condition that the human set with /goal.
func goalCondition(text string) string {
	if condition, _, isWhole := strings.Cut(strings.TrimPrefix(text, goalOpening), `". Briefly acknowledge`); isWhole {
		return condition
	}
	return ""
}

func readSlashCommand(text string) []chat.Notice {
	return []chat.Notice{{Kind: chat.Command, Text: profile.Inside(text, "command-name")}}
}

func readCommandOutput(text string) []chat.Notice {
	output := profile.Inside(text, "local-command-stdout")
	if objective, isSet := strings.CutPrefix(output, "Goal set: "); isSet {
		return []chat.Notice{{Kind: chat.Goal, Text: objective}}
	}
	if strings.HasPrefix(output, "Goal cleared") {
		return []chat.Notice{{Kind: chat.Goal}}
	}
	return []chat.Notice{{Kind: chat.Event, Minor: true, Text: output}}
}
