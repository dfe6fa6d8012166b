// Package pi describes pi, as of 1.11.0, and the logs of earlier releases.
package pi

import (
	"cmp"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

var Profile = profile.Profile{
	Name:          "pi",
	RewindCommand: "/tree",
	UserAgents:    []string{"pi-coding-agent", "pi ("},
	PromptPhrases: []string{"inside pi, a coding agent harness"},
	Limit:         limit,
	Borrows:       []string{"OpenClaw"}, // which writes the same logs, and may send the same User-Agent
	IsSummary:     isSummary,
	Tags:          map[string]profile.Meaning{"skill": profile.Skill},
	// Its format names a result's tool, which tells its bash from that of other agents.
	FlagsNamedFailures: []string{"bash"},
	Openings: map[string]profile.Meaning{
		"The conversation history before this point was compacted":      profile.Summary,
		"The following is a summary of a branch that this conversation": profile.Event,
		"Ran `": {Kind: chat.Event, Minor: true, If: isShellReport},
	},
	Results: profile.Results{
		profile.Trailers:      {`\(Command exited with code -?\d+\)`, `Command exited with code -?\d+`},
		profile.ExitCodes:     {`^\(?Command exited with code `},
		profile.Successes:     {`Successfully (?:replaced|wrote) `},
		profile.Failures:      {`Could not find (?:the exact text|edits\[\d+\]) in `},
		profile.Refusals:      {`Tool execution was blocked`},
		profile.Interruptions: {`Skipped due to queued user message`, `Operation aborted`},
		profile.Stopped:       {`Command aborted$`, `Command timed out after \d+ seconds$`},
	},
}

var shellReport = profile.Pattern("(?s)`\n(?:```\n.*\n```|\\(no output\\))(?:\n\n(?:\\(command cancelled\\)|Command exited with code -?\\d+|\\[Output truncated[^\n]*))*$")

// isShellReport knows the output of a command that the human ran. If they typed anything after it, the text is theirs.
func isShellReport(rest string) bool { return shellReport().MatchString(rest) }

// isSummary recognizes a summary in pi's logs, where it has no preamble. A human may start with the first heading, but hardly use all three.
func isSummary(text string) bool {
	return strings.HasPrefix(text, "## Goal\n") && strings.Contains(text, "\n## Progress\n") && strings.Contains(text, "\n## Critical Context")
}

func limit(r profile.Request, set profile.Settings) profile.Limit {
	return profile.Limit{Tokens: r.Window - cmp.Or(set.Reserve, 16_384)}
}
