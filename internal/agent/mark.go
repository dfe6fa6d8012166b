package agent

import (
	"slices"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// A log may say who wrote a text where a request has no field for that. These put the mark into the text itself,
// with tags that many agents and models know.

// ReadsAsHuman reports whether the profiles would take any of a user message's text for the human's.
func ReadsAsHuman(text string) bool {
	blocks := []chat.Part{{Author: chat.Human, Text: text}}
	message := &chat.Message{Role: chat.User, Blocks: blocks, Parts: slices.Clone(blocks)}
	Attribute(message)
	return message.Author() == chat.Human
}

// AsHost returns text that reads as the host's.
func AsHost(text string) string {
	if ReadsAsHuman(text) {
		return profile.Enclose("system-reminder", text)
	}
	return text
}

// AsShellReport returns text that reads as a command that the human ran beside the agent.
func AsShellReport(command, output string) string {
	return profile.Enclose("bash-input", command) + profile.Enclose("bash-stdout", output)
}
