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
	if named != nil && IsSure(named, header) {
		return named
	}
	prompted := findProfile(func(p *profile.Profile) bool {
		return slices.ContainsFunc(p.PromptPhrases, func(phrase string) bool { return bytes.Contains(system, []byte(phrase)) })
	})
	return cmp.Or(prompted, named)
}

// Identify returns the name of the profile that a conversation is to be read with, or "" if the agent is in doubt.
// The names are what a client or a log's reader calls the agent. Without one that is known, the system prompt may tell.
func Identify(system []byte, names ...string) string {
	for _, name := range names {
		if p := profileNamed(name); p != nil {
			return p.Name
		}
	}
	if p := Recognize(nil, system); p != nil {
		return p.Name
	}
	return ""
}

// IsSure reports whether a request that Recognize gives to an agent is not from another that passes for it.
func IsSure(sender *profile.Profile, header http.Header) bool {
	return sender.Headers.Session == "" || header.Get(sender.Headers.Session) != ""
}

// RewindCommand is that of the agent with a name, or empty.
func RewindCommand(name string) string {
	return cmp.Or(profileNamed(name), &commonProfile).RewindCommand
}

// RestoresInstructions is as in the profile of the agent with a name.
func RestoresInstructions(name string) bool {
	return cmp.Or(profileNamed(name), &commonProfile).RestoresInstructions
}

func profileNamed(name string) *profile.Profile {
	return findProfile(func(p *profile.Profile) bool {
		return name != "" && (strings.EqualFold(p.Name, name) || slices.Contains(p.Aliases, name))
	})
}

func findProfile(matches func(*profile.Profile) bool) *profile.Profile {
	if at := slices.IndexFunc(profiles, matches); at >= 0 {
		return profiles[at]
	}
	return nil
}
