package install

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"condenser/internal/agent/launch"
)

// State is how a plugin stands, in the words that users see.
type State string

const (
	Absent      State = "not enabled"
	SwitchedOff State = "switched off in the agent"
	Broken      State = "broken"
	Outdated    State = "outdated"
	Enabled     State = "enabled"
)

// Inspect returns the plugin's state, and what more there is to say of that. It changes nothing.
func (j *Job) Inspect() (state State, detail string) {
	entry, err := j.Find(j)
	switch {
	case err != nil && launch.Exists(j.Folder()):
		return Broken, err.Error()
	case err != nil:
		return Absent, err.Error()
	case entry.Source == "":
		return Absent, ""
	case !entry.Enabled:
		return SwitchedOff, ""
	case entry.Source == j.Source():
		return j.inspectFiles()
	case j.IsOurs(entry.Source) && !launch.Exists(entry.Source):
		return Broken, entry.Source + " is missing"
	}
	if _, err := exec.LookPath(name); err != nil && !j.IsOurs(entry.Source) {
		return Broken, "it comes from " + entry.Source + ", and so needs condenser on PATH"
	}
	return Enabled, "from " + entry.Source
}

// IsOutdated looks only at the data folder.
func (j *Job) IsOutdated() bool {
	state, _ := j.inspectFiles()
	return state == Outdated
}

func (j *Job) inspectFiles() (State, string) {
	installed, err := checkedReceipt(j.Folder())
	if err != nil {
		return Broken, err.Error()
	}
	if exec.CommandContext(j.Context, j.Program(), "--version").Run() != nil {
		return Broken, j.Program() + " is missing or doesn't start"
	}
	files, _ := j.files(installed.Flags)
	copied, _ := os.ReadFile(j.Program())
	own, _ := readOwnProgram()
	if !maps.Equal(installed.Sums, receiptFor(nil, files).Sums) || !bytes.Equal(copied, own) {
		return Outdated, "another build of Condenser installed it"
	}
	return Enabled, ""
}

// Fit is how well a plugin can work in the agent that is installed.
type Fit struct {
	launch.PluginLimit
	// Untested is the agent's version, if that is older than Host.Since.
	Untested string
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Fit asks the agent for its version, and reads its settings and policy.
func (j *Job) Fit(isEnabled bool) Fit {
	fit := Fit{PluginLimit: j.launcher().LimitOnPlugin(isEnabled)}
	// Older versions of pi print it on stderr.
	stdout, stderr, _ := j.ask("--version")
	version := versionNumber.FindString(stdout + " " + stderr)
	if isOlder(version, j.Since) {
		fit.Untested = version
	}
	if fit.Cause == "" && isOlder(version, j.ReplacesSince) {
		fit.Cause, fit.Remedy = fmt.Sprintf("its version, %s, lets no plugin replace that", version), fmt.Sprintf("Update it to %s or later.", j.ReplacesSince)
	}
	return fit
}

// isOlder is false if either version is unknown.
func isOlder(version, than string) bool {
	numbers := func(version string) (all []int) {
		for part := range strings.SplitSeq(version, ".") {
			number, _ := strconv.Atoi(part)
			all = append(all, number)
		}
		return all
	}
	return version != "" && than != "" && slices.Compare(numbers(version), numbers(than)) < 0
}
