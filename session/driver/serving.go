package driver

import (
	"os"

	"condenser/experiments"
	"condenser/internal/process"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/summary"
)

// This file records in a task which process drives it.

// SetControl names the socket on which this process takes commands for the tasks that it serves.
func (p *Process) SetControl(socket string) { p.control.Store(&socket) }

// NoteClient gives a task this process's origin, unless a gateway or a plugin serves it.
func (p *Process) NoteClient(c *archive.Change) {
	if setup := c.Now().Setup(); setup.Serving.Owner == "" {
		_, storable := p.sources.Origin()
		setup.Origin = &storable
		c.SetSetup(setup)
	}
}

// NoteServing notes that this process serves the task, and returns the facts that follow from the setup.
func (p *Process) NoteServing(c *archive.Change, setup *archive.Setup, own summary.Own) budget.Facts {
	_, storable := p.sources.Origin()
	setup.Origin = &storable
	setup.Serving = archive.Serving{Owner: p.ID, Process: os.Getpid(), Shell: process.Shell(), Control: *p.control.Load()}
	about := *c.Summary()
	facts := budget.Facts{Settings: p.resolve(about, *setup).Settings, Setup: *setup, ThroughGateway: about.Source == archive.GatewaySource}
	unlessBuiltin := facts.Settings.Summarizer
	if unlessBuiltin.Provider == experiments.ProviderBuiltin {
		unlessBuiltin = experiments.Default().Summarizer
	}
	setup.Serving.Summarizer = p.choose(unlessBuiltin, &facts, own).Name()
	return facts
}

// IsServedElsewhere reports whether another process served the task's last request.
func (p *Process) IsServedElsewhere(s *archive.Snapshot) bool {
	owner := s.Setup().Serving.Owner
	return owner != "" && owner != p.ID
}

// TaskInTerminal is the task of the agent that runs under a terminal's shell, or is empty.
func (p *Process) TaskInTerminal(shell int) (string, error) {
	var found archive.Summary
	_, err := p.folder.ListWith(func(task *archive.Listed, setup archive.Setup, _ archive.Meter) {
		isThere := setup.Serving.Shell == shell || setup.Serving.Process == shell
		isAgents := isThere && (setup.Launched || setup.Hosting.IsHosted) && task.Parent == ""
		if isAgents && task.Date().After(found.Date()) && !process.HasEnded(setup.Serving.Process) {
			found = task.Summary
		}
	})
	return found.TaskID, err
}
