package agent

import (
	"slices"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// A log may say who wrote a text where a request has no field for that. These put the mark into the text itself,
// with tags that many agents and models know.

// AsHost returns text that reads as the host's.
func (r *Reader) AsHost(text string) string {
	if slices.ContainsFunc(r.attribute([]chat.Part{{Author: chat.Human, Text: text}}), isTyped) {
		return profile.Enclose("system-reminder", text)
	}
	return text
}

// AsHost returns text that reads as the host's while the agent is unknown.
func AsHost(text string) string { return anyAgent.AsHost(text) }

// AsShellReport returns text that reads as a command that the human ran beside the agent.
func AsShellReport(command, output string) string {
	return profile.Enclose("bash-input", command) + profile.Enclose("bash-stdout", output)
}
