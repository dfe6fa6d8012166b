package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"condenser/plugins/install"
)

// checkPlugins asks the agents side by side, since each is slow to start.
func checkPlugins(ctx context.Context, dataDir string) []Finding {
	dir, _ := filepath.Abs(dataDir)
	byHost := make([][]Finding, len(install.Hosts))
	var asking sync.WaitGroup
	for i, host := range install.Hosts {
		if host.IsOnPath() {
			asking.Go(func() { byHost[i] = checkPlugin(&install.Job{Host: host, Context: ctx, DataDir: dir}) })
		}
	}
	asking.Wait()
	return slices.Concat(byHost...)
}

// checkPlugin says what state an agent's plugin is in, and what it does for that agent.
func checkPlugin(job *install.Job) []Finding {
	state, detail := job.Inspect()
	if detail != "" {
		detail = " (" + detail + ")"
	}
	level := map[install.State]Level{
		install.Absent: Info, install.SwitchedOff: Info, install.Broken: Error, install.Outdated: Warning, install.Enabled: OK,
	}[state]
	remedy := fmt.Sprintf("Run 'condenser enable %s'.", job.Command)
	if state == install.Enabled {
		remedy = ""
	}
	found := finding(level, remedy, "%s: the plugin is %s%s.", job.Name, state, detail)
	found.addFit(job, state == install.Enabled || state == install.Outdated)
	return found.on("plugins")
}

// Enabled is what a user is told once a plugin has been installed.
type Enabled struct {
	Findings []Finding `json:"findings"`
	// Notes say who pays, and how to go on.
	Notes []string `json:"notes"`
	// MemoryOffer explains projectMemory, unless the agent has no use for it.
	MemoryOffer string `json:"memoryOffer,omitempty"`
}

// AfterEnabling gives the verdict on a job's plugin.
func AfterEnabling(job *install.Job) Enabled {
	enabled := Enabled{Findings: checkPlugin(job)}
	note := func(format string, args ...any) { enabled.Notes = append(enabled.Notes, fmt.Sprintf(format, args...)) }
	if !job.OnlyAdds {
		note("Where Condenser is the compaction, the agent's own model writes the chapters in the background, which uses your plan or key.")
	}
	note("The plugin keeps its archive in %s. Start %s as always.%s", job.DataDir, job.Name, job.RestartAdvice())
	if job.HasPanel {
		note("Its own panel in the editor reads the same settings, so the plugin covers that too, though it was not run there.")
	}
	for _, host := range install.Hosts {
		other := install.Job{Host: host, Context: job.Context, DataDir: job.DataDir}
		if host.Command != job.Command && other.IsOutdated() {
			note("The plugin in %s is outdated: run 'condenser enable %s' too.", host.Name, host.Command)
		}
	}
	if !job.HasNoProjects {
		enabled.MemoryOffer = "With projectMemory, which is experimental, a new session is told where its project's latest tasks stopped, in at most 600 tokens, " +
			"and can recall them, whichever agent worked on them. That sends parts of one conversation to the model of another."
	}
	return enabled
}

func (found *findings) addFit(job *install.Job, isEnabled bool) {
	fit := job.Fit(isEnabled)
	good, bad, subject := OK, Warning, job.Name+": Condenser"
	if !isEnabled {
		good, bad, subject = Info, Info, job.Name+": once enabled, Condenser"
	}
	switch {
	case job.OnlyAdds:
		found.add(good, "", "%s adds to the agent's own compaction, because no plugin can replace that.", subject)
	case fit.Cause == "":
		found.add(good, "", "%s is the compaction.", subject)
	case !fit.IsOff:
		found.add(Info, fit.Remedy, "%s adds to the agent's own compaction, because %s.", subject, fit.Cause)
	}
	if fit.IsOff {
		found.add(bad, fit.Remedy, "%s: nothing is archived or added, because %s.", job.Name, fit.Cause)
	}
	if fit.Untested != "" {
		found.add(bad, fmt.Sprintf("Update it to %s or later.", job.Since), "%s: its version, %s, is older than any that the plugin was tested in.", job.Name, fit.Untested)
	}
}
