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
func (e *examination) checkPlugins(ctx context.Context) {
	dir, _ := filepath.Abs(e.Tasks.DataDir())
	findings := make([][]Finding, len(install.Hosts))
	var asking sync.WaitGroup
	for i, host := range install.Hosts {
		if host.IsOnPath() {
			asking.Go(func() { findings[i] = Plugin(&install.Job{Host: host, Context: ctx, DataDir: dir}) })
		}
	}
	asking.Wait()
	e.findings = append(e.findings, slices.Concat(findings...)...)
}

// Plugin says what state an agent's plugin is in, and what it does for that agent.
func Plugin(job *install.Job) []Finding {
	e := &examination{topic: "plugins"}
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
	e.add(level, remedy, "%s: the plugin is %s%s.", job.Name, state, detail)
	e.describeFit(job, state == install.Enabled || state == install.Outdated)
	return e.findings
}

func (e *examination) describeFit(job *install.Job, isEnabled bool) {
	fit := job.Fit(isEnabled)
	good, bad, subject := OK, Warning, job.Name+": Condenser"
	if !isEnabled {
		good, bad, subject = Info, Info, job.Name+": once enabled, Condenser"
	}
	switch {
	case job.OnlyAdds:
		e.add(good, "", "%s adds to the agent's own compaction, because no plugin can replace that.", subject)
	case fit.Cause == "":
		e.add(good, "", "%s is the compaction.", subject)
	case !fit.IsOff:
		e.add(Info, fit.Remedy, "%s adds to the agent's own compaction, because %s.", subject, fit.Cause)
	}
	if fit.IsOff {
		e.add(bad, fit.Remedy, "%s: nothing is archived or added, because %s.", job.Name, fit.Cause)
	}
	if fit.Untested != "" {
		e.add(bad, fmt.Sprintf("Update it to %s or later.", job.Since), "%s: its version, %s, is older than any that the plugin was tested in.", job.Name, fit.Untested)
	}
}
