// Package launch knows how to start each agent behind a gateway: a file for each, beside its profile.
//
// A launcher reads the user's configuration and never writes it. It works through the environment, flags,
// and files in a scratch folder. An agent that would pass the gateway by, or leave its organization's policy behind it,
// is not started: the error says what to do.
package launch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"condenser/internal/network"
)

// server is the name under which agents get the recall tools.
const server = "condenser"

// endless is a limit in tokens that no agent reaches.
const endless = 100_000_000

// Agent is a program that can be launched.
type Agent struct {
	// Command starts it, and Name is what its users call it.
	Command string `json:"command"`
	Name    string `json:"name"`
	// Install is a command that installs it.
	Install string `json:"install"`
	// Resume has the arguments that carry on its last conversation.
	Resume string `json:"-"`

	aliases []string
	prepare func(*launch)
}

// Agents lists those that have a launcher of their own.
func Agents() []Agent {
	return []Agent{claudeCode, codex, opencode, kilo, pi, gemini, qwen, cline, copilot, aider}
}

// For returns the agent that a command starts. One that is not known gets the usual base URL variables.
func For(command string) Agent {
	name := filepath.Base(command)
	bare := strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))
	for _, agent := range Agents() {
		if agent.Command == bare || slices.Contains(agent.aliases, bare) {
			return agent
		}
	}
	return Agent{Command: name, Name: name, prepare: prepareUnknown}
}

// Setup is what a run offers its agent.
type Setup struct {
	// Program is the agent's executable, and Args what the user gave it.
	Program string
	Args    []string
	// Folder is where it starts. Scratch is closed to other users, and removed after the run. It is empty if no disk has room.
	Folder, Scratch string
	// Upstream replaces the one that the agent would have used.
	Upstream string
	// Open returns the URL of a gateway for an upstream. A program can ask the same of the socket Control.
	Open    func(upstream string) (string, error)
	Control string
	// Observe leaves the agent's tools and habits as they are.
	Observe bool
	// Recall is the command of the MCP server, and StatusLine that of the status line.
	Recall, StatusLine []string
}

// Plan is how to start the agent.
type Plan struct {
	Args []string
	// Env is laid over the environment.
	Env map[string]string
	// Notes tell the user what could not be set up, and what to do about it.
	Notes []string
	// Limits are notes that hold for every run of this kind, and so are told once.
	Limits []string
	// Network is how the agent would have reached its provider.
	Network network.Settings
	// Window is what the user told the agent of their model, and Windows what the agent knows of each.
	Window  int
	Windows map[string]int

	// agentName and compaction give its Limit. The second is nil for an agent that has no launcher.
	agentName  string
	compaction compaction
}

// launch is a plan in the making. The first error stays, so that a launcher reads as a list of steps.
type launch struct {
	Setup
	plan Plan
	home string
	err  error
}

// Prepare opens the agent's gateways and writes its temporary files.
func (a Agent) Prepare(setup Setup) (Plan, error) {
	l := &launch{Setup: setup, plan: Plan{Args: slices.Clone(setup.Args), Env: map[string]string{}, agentName: a.Name}}
	l.home, _ = os.UserHomeDir()
	l.plan.Network = network.Read(os.Getenv)
	a.prepare(l)
	maps.Copy(l.plan.Env, l.proxyExceptions())
	l.plan.Notes = append(l.plan.Notes, l.plan.Network.Problems()...)
	return l.plan, l.err
}

func (l *launch) fail(format string, args ...any) {
	l.err = cmp.Or(l.err, fmt.Errorf(format, args...))
}

func (l *launch) note(format string, args ...any) {
	l.plan.Notes = append(l.plan.Notes, fmt.Sprintf(format, args...))
}

func (l *launch) limit(text string) { l.plan.Limits = append(l.plan.Limits, text) }

// gateway returns the URL to give the agent in place of the first of these that is set.
func (l *launch) gateway(upstreams ...string) string {
	if l.err != nil {
		return ""
	}
	url, err := l.Open(cmp.Or(l.Upstream, cmp.Or(upstreams...)))
	l.err = err
	return url
}

func (l *launch) set(name, value string) { l.plan.Env[name] = value }

// recallServer describes the MCP server as most agents' settings do.
func (l *launch) recallServer() object {
	return object{"command": l.Recall[0], "args": l.Recall[1:]}
}
