package agent

import "condenser/internal/chat"

// aider has no tools, and speaks to its model in the first person, as if it were the human.
var aider = Profile{
	Name:    "aider",
	Version: "0.86.2",
	Signs:   Signs{Prompts: []string{"Act as an expert software developer", "Act as an expert code analyst", "Act as an expert architect engineer"}},
	Limit:   aiderLimit, CountsOwnHistory: true,
	Openings: map[string]Meaning{
		"I spoke to you previously about a number of things.":   summary,
		"Here are summaries of some files present in my git":    {Topic: "repository map", Essential: true},
		"Here are some READ ONLY files, provided for your":      {Topic: "read-only files", Essential: true},
		"I have *added these files to the chat*":                {Topic: "files", Essential: true},
		"I am not sharing any files that you can edit yet.":     topic("files"),
		"Don't try and edit any existing code without asking":   topic("files"),
		"I switched to a new code base. Please don't consider":  {Kind: chat.Passing, EndsExamples: true},
		"Change get_factorial() to use math.factorial":          passing,
		"Refactor hello() into its own file.":                   passing,
		"Replace is_prime with a call to sympy.":                passing,
		"Change the greeting to be more casual":                 passing,
		"Act as an expert software developer.":                  topic("system prompt"),
		"I updated the files.":                                  {Layout: editReport},
		"UnifiedDiffNo":                                         {Layout: editReport},
		"I edited the files myself.":                            event,
		"# Fix any errors below, if possible.":                  event,
		"I added these files to the chat:":                      aside,
		"I committed the changes with git hash":                 {Layout: editReport},
		"I did `git reset --hard HEAD~1` to discard the last":   event,
		"I ran this command:\n":                                 event,
		"I didn't see any properly formatted edits in your rep": passing,
	},
	// With some models, the rules for edits follow the newest turn.
	Appendices: []Appendix{{Open: "# *SEARCH/REPLACE block* Rules:"}, {Open: "# File editing rules:"}, {Open: "To suggest changes to a file you MUST return"}},
	Reminders: map[string]Meaning{
		"# *SEARCH/REPLACE block* Rules:":              passing,
		"# File editing rules:":                        passing,
		"To suggest changes to a file you MUST return": passing,
	},
}
