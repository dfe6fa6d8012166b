package agent

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// Signs show that a request is from an agent.
type Signs struct {
	// UserAgents start its User-Agent header, in lower case.
	UserAgents []string
	// Prompts are phrases of its system prompt, for the providers to which it sends no such header.
	// They have no character that JSON escapes.
	Prompts []string
}

// Recognize returns the profile of the agent that sent a request, or nil. The system prompt may be text or JSON.
func Recognize(header http.Header, system []byte) *Profile {
	userAgent := strings.ToLower(header.Get("User-Agent"))
	named := findProfile(func(p *Profile) bool {
		return slices.ContainsFunc(p.Signs.UserAgents, func(start string) bool { return strings.HasPrefix(userAgent, start) })
	})
	// pi and Qwen Code give Claude Code's name to some providers, but not its session header.
	mayBeBorrowed := named == &claudeCode && header.Get("X-Claude-Code-Session-Id") == ""
	if named != nil && !mayBeBorrowed {
		return named
	}
	prompted := findProfile(func(p *Profile) bool {
		return slices.ContainsFunc(p.Signs.Prompts, func(phrase string) bool { return bytes.Contains(system, []byte(phrase)) })
	})
	return cmp.Or(prompted, named)
}

func findProfile(matches func(*Profile) bool) *Profile {
	if at := slices.IndexFunc(profiles, matches); at >= 0 {
		return profiles[at]
	}
	return nil
}
