// Package agent holds what Condenser knows of particular agents: a Profile for each, in a file of its own.
//
// All profiles apply at once, since a history seldom says which agent made it. A profile may only make
// a result better: what no profile knows is judged by its structure, and kept when in doubt.
package agent

import (
	"regexp"
	"slices"
	"strings"

	"condenser/internal/chat"
)

// Profile is how one agent words and names things.
type Profile struct {
	// Name is the agent as its users call it, and Version the release in which the entries were seen.
	Name, Version string
	// IDHeaders name a conversation in the agent's requests, the narrowest first.
	IDHeaders []string
	// RuleFiles hold the instructions that the agent reads by itself.
	RuleFiles []string
	// Tools are in lower case. Others are placed by their arguments.
	Tools map[chat.Purpose][]string
	// ExitCodes and Running are patterns for what stands before an exit code and the id of a running command.
	ExitCodes, Running []string
	// Wrappers are patterns for what opens a result, and Failures for what opens a failed one.
	Wrappers, Failures []string
}

// profiles stand in the order in which their id headers are tried.
var profiles = []*Profile{&codex, &claudeCode, &rooCode, &cline, &opencode, &pi, &sweAgent}

// Profiles lists the agents that Condenser knows. The caller must not change them.
func Profiles() []*Profile { return profiles }

// commonIDHeaders are sent by several agents, and name a session that sub-agents may share.
var commonIDHeaders = []string{"Session-Id", "Session_id", "X-Session-Id", "X-Session-Affinity"}

var idHeaders = slices.Concat(gather(func(p *Profile) []string { return p.IDHeaders }), commonIDHeaders)

// IDHeaders lists the headers that name a conversation, in canonical form and the narrowest first.
func IDHeaders() []string { return idHeaders }

// gather joins one field of all profiles.
func gather[T any](field func(*Profile) []T) []T {
	var all []T
	for _, profile := range profiles {
		all = append(all, field(profile)...)
	}
	return all
}

// anyOf compiles the patterns in one field of all profiles as alternatives.
func anyOf(before string, field func(*Profile) []string, after string) *regexp.Regexp {
	return regexp.MustCompile(before + strings.Join(gather(field), "|") + after)
}

// purposes places each tool that a profile names.
var purposes = func() map[string]chat.Purpose {
	all := map[string]chat.Purpose{}
	for _, profile := range profiles {
		for purpose, tools := range profile.Tools {
			for _, tool := range tools {
				all[tool] = purpose
			}
		}
	}
	return all
}()

// interpreter reads parts by all profiles at once.
type interpreter struct{}
