package agent

import (
	"regexp"
	"strings"
)

// This file guesses how an agent's tools are offered, where no profile says it.

var (
	toolLoader  = regexp.MustCompile(`(?i)^tool_?search`)
	shellName   = regexp.MustCompile(`(?i)shell|bash|terminal|exec|run.?(?:command|cmd)`)
	shellInText = regexp.MustCompile(`<(\w+)>\s*<command>`)
)

// LoadsTools reports whether a tool is the one by which an agent loads those that its host defers.
func LoadsTools(tool string) bool { return toolLoader.MatchString(tool) }

// IsNamedLikeShell reports whether a tool may be a shell, by its name alone.
func IsNamedLikeShell(tool string) bool { return shellName.MatchString(tool) }

// ShellCalledInText names the shell of which a system prompt shows a call in text, or is empty.
func ShellCalledInText(system string) string {
	if example := shellInText.FindStringSubmatch(system); example != nil && IsNamedLikeShell(example[1]) {
		return example[1]
	}
	return ""
}

// ListedToolPrefix is how the names of an MCP server's tools start, if a system prompt lists its namespace
// for an agent that calls tools from scripts. Else it is empty.
func ListedToolPrefix(system, server string) string {
	if namespace := "mcp__" + server; strings.Contains(system, "- "+namespace+"\n") {
		return namespace + "__"
	}
	return ""
}
