// Package install puts Condenser's plugin into an agent, takes it out again, and tells what state it is in.
//
// An agent's plugin lies in plugins/AGENT in the data folder, laid out like the repository's plugins folder. It starts the copy
// of Condenser in plugins/bin, which all agents share. An agent's settings are changed by its own commands, where it has them.
// The package has no shared state. A file lock keeps two processes from changing the plugins folder at once.
package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"condenser/internal/agent"
	"condenser/internal/agent/launch"
)

// name is that of the plugin and of its marketplace, and id joins the two.
const (
	name = "condenser"
	id   = name + "@" + name
)

// Host is an agent that has a plugin.
type Host struct {
	// Command starts it, and Name is what its users call it.
	Command, Name string
	// Folders are those of the repository's plugins folder that it needs. Root is the one that it is told of, or "." for all.
	Folders []string
	Root    string
	// Since is the oldest version that the plugin is known to work in. Before ReplacesSince, it only adds to the agent's compaction.
	Since, ReplacesSince string
	// OnlyAdds is set where no plugin can replace the agent's compaction.
	OnlyAdds bool
	// NeedsNoRestart is set where an agent that is running takes up a change of its plugins.
	NeedsNoRestart bool
	// HasPanel is set where the agent has an editor extension that reads its settings.
	HasPanel bool
	// HasNoProjects is set where the agent's conversations belong to no folder.
	HasNoProjects bool
	// Complete, if set, changes the files before they are written.
	Complete func(Files) error

	// Find reads from the agent's settings what it knows of the plugin.
	Find func(*Job) (Entry, error)
	// Add has the agent load the plugin from Job.Source, or load it anew. The entry is empty, or one for that folder.
	Add func(*Job, Entry) error
	// Remove takes an entry out of the agent's settings.
	Remove func(*Job, Entry) error
}

// Entry is what an agent's settings say of the plugin.
type Entry struct {
	// Source is the folder or the URL that it comes from. It is empty if the agent doesn't know the plugin.
	Source string
	// Enabled is false if the user has switched it off in the agent, or an installation stopped halfway.
	Enabled bool
}

// Hosts lists the agents that have a plugin, in the order that users see.
var Hosts = []Host{
	claude,
	codex,
	openclaw,
	opencode,
	pi,
}

// Commands lists the hosts as `condenser enable` takes them.
func Commands() (commands []string) {
	for _, host := range Hosts {
		commands = append(commands, host.Command)
	}
	return commands
}

// hostNamed returns the host that a command starts.
func hostNamed(command string) (Host, error) {
	if at := slices.Index(Commands(), strings.ToLower(command)); at >= 0 {
		return Hosts[at], nil
	}
	choices := strings.Join(Commands(), ", ")
	if known := launch.For(command, agent.Launchers()); known.Install != "" && !slices.Contains(Commands(), known.Command) {
		return Host{}, fmt.Errorf("there is no plugin for %s: start it with 'condenser run -- %s'. These have one: %s", known.Name, known.Command, choices)
	}
	return Host{}, fmt.Errorf("there is no plugin for %q: name one of %s, or start another agent with 'condenser run -- COMMAND'", command, choices)
}

// RestartAdvice is a sentence, after a space, on what a change of the plugin asks of the user, or nothing.
func (h Host) RestartAdvice() string {
	if h.NeedsNoRestart {
		return ""
	}
	return " A session that is open now needs a restart."
}

func (h Host) launcher() launch.Agent { return launch.For(h.Command, agent.Launchers()) }

// IsOurs reports whether a folder is where `condenser enable` puts this plugin, in whichever data folder.
func (h Host) IsOurs(folder string) bool {
	return strings.HasSuffix(filepath.Clean(folder), string(filepath.Separator)+filepath.Join("plugins", h.Command, h.Root))
}
