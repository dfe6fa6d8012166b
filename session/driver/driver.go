// Package driver is this process as the driver of tasks: which settings are in force for a task, and who writes its summaries.
//
// Settings follow from the data folder and from what the task stores, so every process finds the same. The summarizer does not:
// only the process whose gateway or plugin serves a task can call the agent's own model.
//
// It writes a task only inside its caller's change, and has no locks. A [Process] is safe for concurrent use.
package driver

import (
	"crypto/rand"
	"sync/atomic"

	"condenser/experiments"
	"condenser/internal/repository"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/summary"
)

// Process is what this process brings to the tasks of a data folder.
type Process struct {
	// ID tells this process from the others that use the folder.
	ID string

	folder       archive.Folder
	sources      *experiments.Sources
	callsNoModel bool
	access       atomic.Pointer[summary.Access]
	control      atomic.Pointer[string]
}

// New returns a Process. With callsNoModel, the builtin writes every narrative.
func New(folder archive.Folder, sources *experiments.Sources, callsNoModel bool) *Process {
	p := &Process{ID: rand.Text(), folder: folder, sources: sources, callsNoModel: callsNoModel}
	p.SetAccess(summary.Access{})
	p.SetControl("")
	return p
}

// Sources is where the settings come from.
func (p *Process) Sources() *experiments.Sources { return p.sources }

// Settings are those of a task that this process would begin in a folder. The folder may be empty.
func (p *Process) Settings(folder string) experiments.Settings {
	return p.sources.Own(folder, repository.Root(folder)).Settings
}

// SettingsOf resolves a task's settings, each with its source.
func (p *Process) SettingsOf(s *archive.Snapshot) *experiments.Resolution {
	return p.resolve(s.Summary(), s.Setup())
}

func (p *Process) resolve(about archive.Summary, setup archive.Setup) *experiments.Resolution {
	return p.sources.Resolve(p.originOf(setup), about.Folder, about.Project)
}

// originOf is this process's for a task that it serves or that nobody has driven. A client with settings of its own also keeps them for
// every task that no gateway or plugin serves, as it need not open a task before it works on it.
func (p *Process) originOf(setup archive.Setup) experiments.Origin {
	own, _ := p.sources.Origin()
	if owner := setup.Serving.Owner; setup.Origin == nil || owner == p.ID || (owner == "" && len(own.Client) > 0) {
		return own
	}
	return *setup.Origin
}

// List reads the data folder. One bad file hides no other task.
func (p *Process) List() (archive.Listing, error) {
	return p.folder.ListWith(func(task *archive.Listed, setup archive.Setup, meter archive.Meter) {
		settings := p.resolve(task.Summary, setup).Settings
		task.Window, task.AutoCondenseContext = budget.WindowOf(task.Summary, setup, meter, settings), settings.AutoCondenseContext
	})
}
