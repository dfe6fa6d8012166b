package agent

import (
	"strings"

	"condenser/internal/chat"
)

// aider's model makes no calls. It writes its edits into its reply, and aider then says how they went.

var failedBlocks = pattern(`^# \d+ SEARCH/REPLACE blocks? failed`)

// readEditReport reads that word. Without a commit, aider says that it updated the files even if no edit matched.
func readEditReport(text string) []chat.Notice {
	notice := chat.Notice{Kind: chat.Event, Text: text, OfEdits: true, Outcome: chat.Outcome{Output: text}}
	switch {
	case strings.HasPrefix(text, "I committed"):
		notice.Outcome.Ending = chat.Succeeded
	case strings.HasPrefix(text, "I updated"):
		notice.Minor = true
	case !containsAny(text, "were applied successfully", "some hunks did apply"):
		notice.Outcome.Ending = chat.Failed
	}
	return []chat.Notice{notice}
}

// listedEdits returns the files that a reply edits: by a diff, or under a name that stands at the start of a fence.
func listedEdits(reply string) []chat.Change {
	changes := diffed(reply)
	isListed := map[string]bool{}
	for _, change := range changes {
		isListed[change.Path] = true
	}
	lines := strings.Split(reply, "\n")
	hasBlocks, fenced := strings.Contains(reply, "<<<<<<< SEARCH"), false
	for i, line := range lines {
		if !strings.HasPrefix(line, "```") {
			continue
		}
		fenced = !fenced
		if !fenced {
			continue
		}
		before, inside, next := lineAt(lines, i-1), lineAt(lines, i+1), lineAt(lines, i+2)
		name := before
		if next == "<<<<<<< SEARCH" {
			name = inside
		} else if hasBlocks && inside != "<<<<<<< SEARCH" {
			continue
		}
		file := firstGroup(fileName(), strings.Trim(name, "#*`: "))
		if file != "" && !isListed[file] {
			changes, isListed[file] = append(changes, chat.Change{Path: file}), true
		}
	}
	return changes
}

func lineAt(lines []string, at int) string {
	if at < 0 || at >= len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[at])
}
