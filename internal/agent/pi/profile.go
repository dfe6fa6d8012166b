// Package pi describes pi, as of 0.73.1.
package pi

import (
	"cmp"

	"condenser/internal/agent/profile"
)

var Profile = profile.Profile{
	Name:          "pi",
	UserAgents:    []string{"pi-coding-agent", "pi ("},
	PromptPhrases: []string{"operating inside pi, a coding agent harness"},
	Limit:         limit,
	// In its logs a summary has no preamble. A human may well start with a goal, but not go on with these headings.
	SummaryHeadings: []string{"## Goal\n", "\n## Progress\n", "\n## Critical Context"},
	Openings:        map[string]profile.Meaning{"The conversation history before this point was compacted": profile.Summary},
	Results: profile.Results{
		Trailers:      []string{`\(Command exited with code -?\d+\)`, `Command exited with code -?\d+`},
		ExitCodes:     []string{`^\(?Command exited with code `},
		Interruptions: []string{`Skipped due to queued user message`, `Operation aborted`},
		Stopped:       []string{`Command aborted$`, `Command timed out after \d+ seconds$`},
	},
}

func limit(r profile.Request, set profile.Settings) profile.Limit {
	if set.Off {
		return profile.Limit{}
	}
	return profile.Limit{Tokens: r.Window - cmp.Or(set.Reserve, 16_384)}
}
