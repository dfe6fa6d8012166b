// Package aider describes aider, as of 0.86.2. It has no tools, and speaks to its model in the first person, as if it were the human.
package aider

import (
	"cmp"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

const pageOpening = "Here is the content of http"

var Profile = profile.Profile{
	Name:             "aider",
	PromptPhrases:    []string{"Act as an expert software developer", "Act as an expert code analyst", "Act as an expert architect engineer"},
	Limit:            limit,
	CountsOwnHistory: true,
	Openings: map[string]profile.Meaning{
		"I spoke to you previously about a number of things.":   profile.Summary,
		"Here are summaries of some files present in my git":    {Topic: "repository map", Essential: true},
		"Here are some READ ONLY files, provided for your":      {Topic: "read-only files", Essential: true},
		"I have *added these files to the chat*":                {Topic: "files", Essential: true},
		"I am not sharing any files that you can edit yet.":     profile.Topic("files"),
		"Don't try and edit any existing code without asking":   profile.Topic("files"),
		"I switched to a new code base. Please don't consider":  {Kind: chat.Passing, EndsExamples: true},
		"Change get_factorial() to use math.factorial":          profile.Passing,
		"Refactor hello() into its own file.":                   profile.Passing,
		"Replace is_prime with a call to sympy.":                profile.Passing,
		"Change the greeting to be more casual":                 profile.Passing,
		"Act as an expert software developer.":                  profile.Topic("system prompt"),
		"I updated the files.":                                  editReport,
		"UnifiedDiffNo":                                         editReport,
		"# ":                                                    editReport.Before(`\d+ SEARCH/REPLACE blocks? failed`),
		pageOpening:                                             profile.Enclosure.Before(`\S+:\n\n`),
		"Output from ":                                          {Kind: chat.Event, If: startsWithCommand},
		"I edited the files myself.":                            profile.Event,
		"# Fix any errors below, if possible.":                  profile.Event,
		"I added these files to the chat:":                      profile.MinorEvent,
		"I committed the changes with git hash":                 editReport,
		"I did `git reset --hard HEAD~1` to discard the last":   profile.Event,
		"I ran this command:\n":                                 profile.Event,
		"I didn't see any properly formatted edits in your rep": profile.Passing,
	},
	Edits: edits,
	// With some models, the rules for edits follow the newest turn. So does a page whose address the human typed.
	Appendices: []profile.Appendix{
		{Open: "# *SEARCH/REPLACE block* Rules:", OnlyTurns: true},
		{Open: "# File editing rules:", OnlyTurns: true},
		{Open: "To suggest changes to a file you MUST return", OnlyTurns: true},
		{Open: "\n" + pageOpening, OnlyTurns: true},
	},
	Reminders: map[string]profile.Meaning{
		"# *SEARCH/REPLACE block* Rules:":              profile.Passing,
		"# File editing rules:":                        profile.Passing,
		"To suggest changes to a file you MUST return": profile.Passing,
	},
}

var (
	commandLine = profile.Pattern(`^[a-z./~][^\n]*[^\n:?!]\n`)
	sentence    = profile.Pattern(`^(?:the|an?|my|our|your|this|that)\b|^[^\n]* (?:is|was|looks|should|must)\b`)
)

// startsWithCommand tells the heading of a command's output from a sentence of the human's about some output.
func startsWithCommand(rest string) bool {
	return commandLine().MatchString(rest) && !sentence().MatchString(rest)
}

func limit(r profile.Request, set profile.Settings) profile.Limit {
	const least, most = 1024, 8192
	byWindow := most
	if input := cmp.Or(r.MaxInput, r.Window); input > 0 {
		byWindow = min(max(input/16, least), most)
	}
	return profile.Limit{Chat: cmp.Or(set.Tokens, byWindow)}
}
