// Package launch has what the agents' launchers are built from. It knows no agent, and has no locks: a Builder belongs to one goroutine.
//
// A launcher reads the user's configuration and never writes it. It works through the environment, flags,
// and files in a scratch folder. An agent that would pass the gateway by, or leave its organization's policy behind it,
// is not started: the error says what to do.
package launch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"condenser/internal/agent/profile"
	"condenser/internal/network"
	"condenser/internal/process"
)

// ServerName is the name under which agents get the recall tools.
const ServerName = "condenser"

// Endless is a limit in tokens that no agent reaches.
const Endless = 100_000_000

// Agent is a program that can be launched.
type Agent struct {
	// Command starts it, and Name is what its users call it.
	Command string `json:"command"`
	Name    string `json:"name"`
	// Install is a command that installs it.
	Install string `json:"install"`
	// Resume has the arguments that carry on its last conversation.
	Resume string `json:"-"`

	// The user's settings are in the folder that FolderVariable names, or else in UsualFolder at home. They are set for an agent with a plugin.
	FolderVariable, UsualFolder string `json:"-"`
	// Aliases are its other commands.
	Aliases []string `json:"-"`
	// Certificates are the agents' own variables for those. The registry fills them in.
	Certificates []network.Variables `json:"-"`
	// Configure is the launcher itself.
	Configure func(*Builder) `json:"-"`
	// AllowsWrapping is asked before an unknown command, which may be a script that starts this agent, gets a gateway to Anthropic.
	AllowsWrapping func(*Builder) bool `json:"-"`
	// PluginLimit is set for an agent whose settings or policy can hold a plugin back.
	PluginLimit func(b *Builder, isEnabled bool) PluginLimit `json:"-"`
	// Hooks is set for an agent whose plugin has command hooks.
	Hooks *Hooks `json:"-"`
}

// For returns the agent that a command starts. One that is not among the known gets the usual base URL variables.
func For(command string, known []Agent) Agent {
	name := filepath.Base(command)
	bare := strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))
	unknown := Agent{Command: name, Name: name, Configure: func(b *Builder) { configureUnknown(b, known) }}
	for _, agent := range known {
		if agent.Command == bare || slices.Contains(agent.Aliases, bare) {
			return agent
		}
		unknown.Certificates = agent.Certificates
	}
	return unknown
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
	// SystemRoot, which tests set, replaces /etc, or its equivalent, as the place of administrators' settings.
	SystemRoot string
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
	// Compaction is what the user told the agent about compacting, or nil if that is not known.
	Compaction profile.ModelSettings
}

// Builder collects a Plan. It keeps the first error, so that a launcher reads as a list of steps.
type Builder struct {
	Setup
	Plan Plan
	Home string
	Err  error

	certificates []network.Variables
}

func (a Agent) newBuilder(setup Setup) *Builder {
	home, _ := os.UserHomeDir()
	return &Builder{Setup: setup, Plan: Plan{Args: slices.Clone(setup.Args), Env: map[string]string{}}, Home: home, certificates: a.Certificates}
}

// Prepare opens the agent's gateways and writes its temporary files.
func (a Agent) Prepare(setup Setup) (Plan, error) {
	b := a.newBuilder(setup)
	b.Plan.Network = b.Network(os.Getenv)
	a.Configure(b)
	maps.Copy(b.Plan.Env, b.ProxyExceptions())
	b.Plan.Notes = append(b.Plan.Notes, b.Plan.Network.Problems()...)
	return b.Plan, b.Err
}

// Fail stops the launch. The message reads "cause: remedy".
func (b *Builder) Fail(format string, args ...any) {
	b.Err = cmp.Or(b.Err, fmt.Errorf(format, args...))
}

// Note tells the user something in every run.
func (b *Builder) Note(format string, args ...any) {
	b.Plan.Notes = append(b.Plan.Notes, fmt.Sprintf(format, args...))
}

// NoteOnce tells the user something once, and not in later runs.
func (b *Builder) NoteOnce(text string) { b.Plan.Limits = append(b.Plan.Limits, text) }

// Gateway returns the URL to give the agent in place of the first of these that is set.
func (b *Builder) Gateway(upstreams ...string) string {
	if b.Err != nil {
		return ""
	}
	url, err := b.Open(cmp.Or(b.Upstream, cmp.Or(upstreams...)))
	b.Err = err
	return url
}

// SetEnv sets a variable for the agent.
func (b *Builder) SetEnv(name, value string) { b.Plan.Env[name] = value }

// RecallServer describes the MCP server as most agents' settings do.
func (b *Builder) RecallServer() Object {
	return Object{"command": b.Recall[0], "args": b.Recall[1:]}
}

// Ask queries the agent's own program: run gets the command, and must run it. It reports whether the program timed out.
func (b *Builder) Ask(run func(*exec.Cmd), args ...string) (timedOut bool) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	command := process.Command(ctx, b.Program, args...)
	command.WaitDelay = time.Second
	run(command)
	return ctx.Err() != nil
}
