package roo

import (
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

const environmentTag = "environment_details"

// readEnvironmentReport takes the mode and the folder out of a report that comes afresh with every turn.
func readEnvironmentReport(text string) []chat.Notice {
	notices := []chat.Notice{{Kind: chat.Passing, Text: text}}
	for section := range strings.SplitSeq(profile.Inside(text, environmentTag), "\n# ") {
		section = strings.TrimPrefix(section, "# ")
		heading, _, _ := strings.Cut(section, "\n")
		heading = strings.TrimSpace(heading)
		switch {
		case strings.HasSuffix(heading, " Mode"):
			section, _, _ = strings.Cut(section, "\n====")
			notices = append(notices, chat.Notice{Key: chat.ModeKey, Text: "# " + strings.TrimSpace(section)})
		case strings.Contains(heading, " Directory ("):
			notices = append(notices, chat.Notice{Key: "folder", Text: "# " + strings.TrimSuffix(heading, " Files")})
		}
	}
	if line := folderLine().FindString(text[:min(len(text), 1000)]); line != "" {
		notices = append(notices, chat.Notice{Key: "folder", Text: line})
	}
	return notices
}

var folderLine = profile.Pattern(`(?m)^Working directory: .+`)

var headingStart = profile.Pattern(`^\[(\w+)(?:\] Result:| [^\n]*\] Result:| (?:for|in|to) )`)

// resultHeading returns the heading with which Roo and Cline open a result. It quotes an argument, which may span lines.
func resultHeading(text string) (heading, tool string) {
	const end, headingReach = "] Result:", 2000
	match := headingStart().FindStringSubmatch(strings.TrimSpace(text[:min(len(text), headingReach)]))
	if match == nil {
		return "", ""
	}
	if at := strings.Index(text, end); at >= 0 {
		return text[:at+len(end)], match[1]
	}
	return "", ""
}
