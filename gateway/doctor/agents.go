package doctor

import (
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"

	"condenser/gateway"
	"condenser/internal/agent"
	"condenser/internal/agent/launch"
)

// Launchable is an agent that `condenser run` knows.
type Launchable struct {
	launch.Agent
	Installed bool `json:"installed"`
}

// Agents lists every agent that `condenser run` knows, and whether it is on PATH.
func Agents() []Launchable {
	var agents []Launchable
	for _, launcher := range agent.Launchers() {
		_, err := exec.LookPath(launcher.Command)
		agents = append(agents, Launchable{launcher, err == nil})
	}
	return agents
}

func checkAgents(dataDir string) (found findings) {
	var missing []string
	agents := Agents()
	for _, agent := range agents {
		if agent.Installed {
			found = append(found, checkLaunch(agent.Agent, dataDir)...)
		} else {
			missing = append(missing, agent.Command)
		}
	}
	if len(missing) == len(agents) {
		found.add(Info, "Install one, as with '"+agents[0].Install+"'.", "None is on PATH. Looked for: %s.", strings.Join(missing, ", "))
	}
	return found
}

// checkLaunch sets an agent up as `condenser run` would in this folder, and starts nothing.
func checkLaunch(agent launch.Agent, dataDir string) findings {
	scratch, err := os.MkdirTemp("", "condenser-")
	if err != nil {
		return finding(Error, "Set TMPDIR to a folder that you can write to.", "%s can't be given its temporary files: %v.", agent.Name, err)
	}
	defer os.RemoveAll(scratch)
	folder, _ := os.Getwd()
	self, _ := os.Executable()
	var hosts []string
	plan, err := agent.Prepare(launch.Setup{
		Program: agent.Command, Folder: folder, Scratch: scratch, Control: "unused", Recall: []string{self}, StatusLine: []string{self},
		Open: func(upstream string) (string, error) {
			address, _ := url.Parse(gateway.ResolveUpstream(dataDir, upstream))
			if address != nil && !slices.Contains(hosts, address.Host) {
				hosts = append(hosts, address.Host)
			}
			return upstream, nil
		},
	})
	if err != nil {
		cause, remedy := splitRemedy(err.Error())
		return finding(Warning, remedy, "%s can't be run yet: %s.", agent.Name, cause)
	}
	through := "its model's provider"
	if len(hosts) > 0 {
		through = strings.Join(hosts, ", ")
	}
	found := finding(OK, "", "%s: 'condenser run -- %s' stands before %s.", agent.Name, agent.Command, through)
	for _, note := range slices.Concat(plan.Notes, plan.Limits) {
		message, remedy, _ := strings.Cut(note, ". ")
		found.add(Info, remedy, "%s.", message)
	}
	return found
}

// splitRemedy splits an error message of the form "cause: remedy".
func splitRemedy(text string) (cause, remedy string) {
	cause, remedy, found := strings.Cut(text, ": ")
	if !found {
		return cause, "See 'condenser run --help'."
	}
	return cause, strings.ToUpper(remedy[:1]) + remedy[1:] + "."
}
