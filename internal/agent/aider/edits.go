package aider

import (
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// aider's model makes no calls. It writes its edits into its reply, and aider then says how they went.

var editReport = profile.Meaning{Read: readEditReport}

// readEditReport reads how they went. Without a commit, aider says that it updated the files even if no edit matched.
func readEditReport(text string) []chat.Notice {
	notice := chat.Notice{Kind: chat.Event, Text: text, OfEdits: true, Outcome: chat.Outcome{Output: text, Evidence: chat.Profiled}}
	switch {
	case strings.HasPrefix(text, "I committed"):
		notice.Outcome.Ending = chat.Succeeded
	case strings.HasPrefix(text, "I updated"):
		notice.Minor = true
	case !strings.Contains(text, "were applied successfully") && !strings.Contains(text, "some hunks did apply"):
		notice.Outcome.Ending = chat.Failed
	}
	return []chat.Notice{notice}
}

var fileName = profile.Pattern(`^[^\s@:]*(?::\\[^\s@]*)?\.[A-Za-z]\w{0,7}$`)

// edits returns the files that a reply edits, by a diff or in a fence.
func edits(reply string) []chat.Change {
	changes := profile.Diffed(reply)
	isListed := map[string]bool{}
	for _, change := range changes {
		isListed[change.Path] = true
	}
	for _, name := range editedFiles(reply) {
		if fileName().MatchString(name) && !isListed[name] {
			changes, isListed[name] = append(changes, chat.Change{Path: name}), true
		}
	}
	return changes
}

// editedFiles returns the line at the start of each fence, where an edit names its file.
func editedFiles(reply string) (names []string) {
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
		names = append(names, strings.Trim(name, "#*`: "))
	}
	return names
}

func lineAt(lines []string, at int) string {
	if at < 0 || at >= len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[at])
}
