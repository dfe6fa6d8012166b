package session

import (
	"cmp"

	"condenser/experiments"
	"condenser/internal/repository"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/summary"
)

// This file says which settings are in force for a task. They follow from the data folder and from what the task stores, so every process finds the same.

// Sources is where the settings come from.
func (m *Manager) Sources() *experiments.Sources { return m.sources }

// Settings are those of a task that this process would begin in a folder. The folder may be empty.
func (m *Manager) Settings(folder string) experiments.Settings {
	return m.sources.Own(folder, repository.Root(folder)).Settings
}

// SettingsOf resolves a task's settings, each with its source.
func (m *Manager) SettingsOf(s *archive.Snapshot) *experiments.Resolution {
	return m.resolve(s.Summary(), s.Setup())
}

func (m *Manager) resolve(about archive.Summary, setup archive.Setup) *experiments.Resolution {
	return m.sources.Resolve(m.originOf(setup), about.Folder, about.Project)
}

// originOf is this process's for a task that it serves or that nobody has driven. A client with settings of its own also keeps them for
// every task that no gateway or plugin serves, as it need not open a task before it works on it.
func (m *Manager) originOf(setup archive.Setup) experiments.Origin {
	own, _ := m.sources.Origin()
	if owner := setup.Serving.Owner; setup.Origin == nil || owner == m.owner || (owner == "" && len(own.Client) > 0) {
		return own
	}
	return *setup.Origin
}

// noteClient gives a task this process's origin, unless a gateway or a plugin serves it.
func (m *Manager) noteClient(c *archive.Change) {
	if setup := c.Now().Setup(); setup.Serving.Owner == "" {
		_, storable := m.sources.Origin()
		setup.Origin = &storable
		c.SetSetup(setup)
	}
}

// Summarizer is the one that the settings name, for no task in particular.
func (m *Manager) Summarizer() summary.Summarizer {
	own, _ := m.sources.Origin()
	return summary.Choose(m.sources.Own().SummarizerFor(own), m.access.Load(), summary.Own{})
}

// summarizer is who would write the task's next narrative in this process, which has no other's key.
func (t *task) summarizer(s *archive.Snapshot, facts *budget.Facts) summary.Summarizer {
	own, _ := t.m.sources.Origin()
	settings := t.m.sources.Resolve(own, s.Summary().Folder, s.Summary().Project).SummarizerFor(own)
	if t.m.callsNoModel || facts.Settings.Summarizer.Provider == experiments.ProviderBuiltin {
		settings.Provider = experiments.ProviderBuiltin
	}
	return t.choose(settings, facts)
}

func (t *task) choose(settings experiments.Summarizer, facts *budget.Facts) summary.Summarizer {
	own := summary.Own{TaskID: t.id, Model: facts.Model, Upstream: t.upstream, HasPlugin: t.plugin != nil}
	if facts.Hosting.AddsOnly {
		return summary.Summarizer{} // the agent writes its own
	}
	if window := facts.KnownWindow(); window.Source != budget.WindowDefault {
		own.Model.ContextWindow = cmp.Or(window.Input, window.Size)
	}
	return summary.Choose(settings, t.m.access.Load(), own)
}

// summarizerName says who writes the task's narratives in the process that drives it.
func (t *task) summarizerName(s *archive.Snapshot, facts *budget.Facts) string {
	settings := t.m.SettingsOf(s).SummarizerFor(t.m.originOf(s.Setup()))
	if t.isServedElsewhere(s) && settings.Provider == experiments.ProviderAuto && settings.BaseURL == "" {
		return s.Setup().Serving.Summarizer
	}
	return t.choose(settings, facts).Name()
}

// WatchSettings follows changes to the settings' files, until Close.
func (m *Manager) WatchSettings() {
	m.background.Go("the settings' watcher", func() { m.sources.Watch(m.background) })
}

// adoptSettings applies a change at once. It waits for no task that is busy.
func (m *Manager) adoptSettings() {
	for _, t := range m.known() {
		if t.TryLock() {
			t.adoptSettings()
			t.Unlock()
			continue
		}
		m.background.Go("a change of settings", func() {
			t.Lock()
			defer t.Unlock()
			t.adoptSettings()
		})
	}
}

// adoptSettings ends a summary by a model that is no longer chosen and, with the flag off, one that nobody asked for.
func (t *task) adoptSettings() {
	s := t.file.Cached()
	if s == nil && t.summaries.IsRunning() {
		s, _ = t.file.Read()
	}
	if s == nil {
		return
	}
	b := t.budget(s)
	if !b.Settings.AutoCondenseContext && !t.summaries.IsManual() {
		t.summaries.Drop()
	}
	t.summaries.DropUnlessBy(t.summarizer(s, &b.Facts))
	t.m.listen(Changed{t.view(s).Status()})
}

// List reads the data folder. One bad file hides no other task.
func (m *Manager) List() (archive.Listing, error) {
	return m.folder.ListWith(func(task *archive.Listed, setup archive.Setup, meter archive.Meter) {
		settings := m.resolve(task.Summary, setup).Settings
		task.Window, task.AutoCondenseContext = budget.WindowOf(task.Summary, setup, meter, settings), settings.AutoCondenseContext
	})
}
