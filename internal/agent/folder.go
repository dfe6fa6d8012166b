package agent

import (
	"slices"
	"strings"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// statedFolder matches where a host says in which folder its agent works: a whole line, or a profile's own way.
var statedFolder = pattern(`(?im)^[ \t#*\d.-]*(?:primary |current )?work(?:ing|space) directory: (.+)$|` +
	strings.Join(gather(func(p *profile.Profile) []string { return p.FolderLines }), "|"))

// WorkingFolder is the one that a host names in its system prompt, or before the model's first reply.
// If they name several, as where a rule file speaks of another, it is empty.
func WorkingFolder(system string, history []*chat.Message) string {
	texts := []string{system}
	for _, message := range history {
		if message.Role == chat.Assistant {
			break
		}
		texts = append(texts, message.Said(chat.Host))
	}
	var named []string
	for _, groups := range statedFolder().FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		named = append(named, strings.TrimSpace(strings.Join(groups[1:], "")))
	}
	if named = slices.Compact(named); len(named) != 1 {
		return ""
	}
	return named[0]
}
