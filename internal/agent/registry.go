// Package agent lists the agents that Condenser knows, and reads messages and headers with their profiles.
// It has no locks, as its tables never change once built. It does no I/O, but for the certificates that Transport reads.
//
// Each agent has a package below this one, which declares a Profile and, if it has them, a Launcher and Logs. Those packages
// have no locks either. Only their launchers touch the machine, under the rules of package launch.
//
// A verdict rests on the best evidence there is: what the format states, then the agent's profile, then a guess.
// While the agent is unknown, all profiles apply. A guess gives no authority and asserts no outcome.
package agent

import (
	"slices"

	"condenser/internal/agent/aider"
	"condenser/internal/agent/claudecode"
	"condenser/internal/agent/cline"
	"condenser/internal/agent/codex"
	"condenser/internal/agent/copilot"
	"condenser/internal/agent/gemini"
	"condenser/internal/agent/kilo"
	"condenser/internal/agent/launch"
	"condenser/internal/agent/openclaw"
	"condenser/internal/agent/opencode"
	"condenser/internal/agent/pi"
	"condenser/internal/agent/profile"
	"condenser/internal/agent/qwen"
	"condenser/internal/agent/roo"
	"condenser/internal/agent/sweagent"
	"condenser/internal/agent/transcript"
)

// An entry is one agent. Not all have a launcher or logs.
type entry struct {
	profile  *profile.Profile
	launcher *launch.Agent
	logs     *transcript.Logs
	// listed is its place in lists that users see, and tried its place among the readers that are tried on a log.
	listed, tried int
}

// registry is the only list of agents. Their profiles and id headers are tried from top to bottom.
var registry = []entry{
	{profile: &codex.Profile, launcher: &codex.Launcher, logs: &codex.Logs, listed: 2, tried: 3},
	{profile: &claudecode.Profile, launcher: &claudecode.Launcher, logs: &claudecode.Logs, listed: 1, tried: 5},
	{profile: &roo.Profile, logs: &roo.Logs, listed: 11, tried: 6},
	{profile: &cline.Profile, launcher: &cline.Launcher, logs: &cline.Logs, listed: 8, tried: 9},
	{profile: &opencode.Profile, launcher: &opencode.Launcher, logs: &opencode.Logs, listed: 3, tried: 7},
	{profile: &kilo.Profile, launcher: &kilo.Launcher, listed: 4},
	{profile: &pi.Profile, launcher: &pi.Launcher, logs: &pi.Logs, listed: 5, tried: 4},
	{profile: &openclaw.Profile},
	{profile: &gemini.Profile, launcher: &gemini.Launcher, logs: &gemini.Logs, listed: 6, tried: 1},
	{profile: &qwen.Profile, launcher: &qwen.Launcher, listed: 7},
	{profile: &copilot.Profile, launcher: &copilot.Launcher, logs: &copilot.Logs, listed: 9, tried: 2},
	{profile: &aider.Profile, launcher: &aider.Launcher, listed: 10},
	{profile: &sweagent.Profile, logs: &sweagent.Logs, listed: 12, tried: 8},
	{profile: &commonProfile},
}

// Launchers lists the agents that have a launcher, in the order that users see.
func Launchers() (launchers []launch.Agent) {
	for _, e := range slices.SortedFunc(slices.Values(registry), byListed) {
		if e.launcher != nil {
			launcher := *e.launcher
			launcher.Certificates = certificateVariables
			launchers = append(launchers, launcher)
		}
	}
	return launchers
}

// Logs lists the agents whose logs can be read, in the order that users see.
func Logs() []transcript.Logs { return logsBy(byListed) }

// LogReaders lists the readers of logs in the order in which they are tried.
func LogReaders() (readers []transcript.Reader) {
	for _, logs := range logsBy(func(a, b entry) int { return a.tried - b.tried }) {
		readers = append(readers, logs.Readers...)
	}
	return readers
}

func byListed(a, b entry) int { return a.listed - b.listed }

func logsBy(order func(a, b entry) int) (all []transcript.Logs) {
	for _, e := range slices.SortedFunc(slices.Values(registry), order) {
		if e.logs != nil {
			all = append(all, *e.logs)
		}
	}
	return all
}

// gather joins one list of all profiles.
func gather[T any](field func(*profile.Profile) []T) (all []T) {
	for _, e := range registry {
		all = append(all, field(e.profile)...)
	}
	return all
}

var profiles = gather(func(p *profile.Profile) []*profile.Profile { return []*profile.Profile{p} })
