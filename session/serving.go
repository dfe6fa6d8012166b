package session

import (
	"os"

	"condenser/experiments"
	"condenser/internal/process"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
)

// This file is about the process whose gateway or plugin serves a task. It alone can call the agent's own model.

// SetControl names the socket on which this process takes commands for the tasks that it serves.
func (m *Manager) SetControl(socket string) { m.control.Store(&socket) }

// noteServing notes that this process serves the task, and returns the facts that follow from the setup.
func (t *task) noteServing(c *archive.Change, setup *archive.Setup) budget.Facts {
	_, storable := t.m.sources.Origin()
	setup.Origin = &storable
	setup.Serving = archive.Serving{Owner: t.m.owner, Process: os.Getpid(), Shell: process.Shell(), Control: *t.m.control.Load()}
	about := *c.Summary()
	facts := budget.Facts{Settings: t.m.resolve(about, *setup).Settings, Setup: *setup, ThroughGateway: about.Source == archive.GatewaySource}
	unlessBuiltin := facts.Settings.Summarizer
	if unlessBuiltin.Provider == experiments.ProviderBuiltin {
		unlessBuiltin = experiments.Default().Summarizer
	}
	setup.Serving.Summarizer = t.choose(unlessBuiltin, &facts).Name()
	return facts
}

// isServedElsewhere reports whether another process served the task's last request.
func (t *task) isServedElsewhere(s *archive.Snapshot) bool {
	owner := s.Setup().Serving.Owner
	return owner != "" && owner != t.m.owner
}

// ControlOf is the socket of the other process that served a task last, or is empty.
func (m *Manager) ControlOf(taskID string) string {
	s, err := m.Snapshot(taskID)
	if err != nil || s.Setup().Serving.Owner == m.owner {
		return ""
	}
	return s.Setup().Serving.Control
}

// CondenseElsewhere tells this process's listener of a condensation that another makes at its request. The watcher tells of a success.
func (m *Manager) CondenseElsewhere(params CondenseParams, condense func() (report.Condensation, error)) (report.Condensation, error) {
	return reading(m, params.TaskID, func(t *task, s *archive.Snapshot) (made report.Condensation, err error) {
		a := &attempt{task: t}
		if a.order, err = manualOrder(s, t.budget(s), params); err != nil {
			return made, err
		}
		a.announce(s)
		t.waiters++
		t.Unlock()
		made, err = condense()
		t.Lock()
		t.waiters--
		switch {
		case err != nil:
			a.announceEnd(result{}, err)
		case !made.Changed:
			a.announceEnd(result{plan: overtakenPlan}, nil)
		default:
			t.announcer.isCondensing = false
		}
		return made, err
	})
}

// TaskInTerminal is the task of the agent that runs under a terminal's shell, or is empty.
func (m *Manager) TaskInTerminal(shell int) (string, error) {
	var found archive.Summary
	_, err := m.folder.ListWith(func(task *archive.Listed, setup archive.Setup, _ archive.Meter) {
		isThere := setup.Serving.Shell == shell || setup.Serving.Process == shell
		isAgents := isThere && (setup.Launched || setup.Hosting.IsHosted) && task.Parent == ""
		if isAgents && task.Date().After(found.Date()) && !process.HasEnded(setup.Serving.Process) {
			found = task.Summary
		}
	})
	return found.TaskID, err
}
