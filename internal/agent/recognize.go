package agent

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
)

// Recognize returns the profile of the agent that sent a request, or nil. The system prompt may be text or JSON.
func Recognize(header http.Header, system []byte) *profile.Profile {
	userAgent := strings.ToLower(header.Get("User-Agent"))
	named := findProfile(func(p *profile.Profile) bool {
		return slices.ContainsFunc(p.UserAgents, func(start string) bool { return strings.HasPrefix(userAgent, start) })
	})
	// Some agents send another's User-Agent, but not its session header.
	if named != nil && (named.Headers.Session == "" || header.Get(named.Headers.Session) != "") {
		return named
	}
	prompted := findProfile(func(p *profile.Profile) bool {
		return slices.ContainsFunc(p.PromptPhrases, func(phrase string) bool { return bytes.Contains(system, []byte(phrase)) })
	})
	return cmp.Or(prompted, named)
}

func profileNamed(name string) *profile.Profile {
	return findProfile(func(p *profile.Profile) bool { return p.Name == name })
}

func findProfile(matches func(*profile.Profile) bool) *profile.Profile {
	if at := slices.IndexFunc(profiles, matches); at >= 0 {
		return profiles[at]
	}
	return nil
}
