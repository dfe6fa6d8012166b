package agent

// aider has no tools, and speaks to its model in the first person, as if it were the human.
var aider = Profile{
	Name:    "aider",
	Version: "0.86.2",
	Openings: map[string]Meaning{
		"I spoke to you previously about a number of things.":   summary,
		"Here are summaries of some files present in my git":    topic("repository map"),
		"Here are some READ ONLY files, provided for your":      topic("read-only files"),
		"I have *added these files to the chat*":                topic("files"),
		"I am not sharing any files that you can edit yet.":     topic("files"),
		"Don't try and edit any existing code without asking":   topic("files"),
		"I switched to a new code base. Please don't consider":  aside,
		"I added these files to the chat:":                      aside,
		"I committed the changes with git hash":                 event,
		"I did `git reset --hard HEAD~1` to discard the last":   event,
		"I ran this command:\n":                                 event,
		"I didn't see any properly formatted edits in your rep": passing,
	},
}
