package profile

import "condenser/internal/chat"

var diffHeading = Pattern(`(?m)^--- (?:a/)?(\S+).*\n\+\+\+ (?:b/)?(\S+).*\n@@`)

// Diffed returns the files of a unified diff.
func Diffed(text string) []chat.Change {
	var changes []chat.Change
	for _, heading := range diffHeading().FindAllStringSubmatch(text, -1) {
		change := chat.Change{Path: heading[2]}
		if change.Path == "/dev/null" {
			change = chat.Change{Path: heading[1], Fate: chat.Deleted}
		}
		changes = append(changes, change)
	}
	return changes
}
