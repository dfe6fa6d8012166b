package driver

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"condenser/condense"
	"condenser/experiments"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/summary"
)

// SetAccess replaces what the client offers for summaries.
func (p *Process) SetAccess(access summary.Access) { p.access.Store(&access) }

// Transport carries this process's calls to endpoints.
func (p *Process) Transport() http.RoundTripper { return p.access.Load().RoundTripper() }

// Summarizer is the one that the settings name, for no task in particular.
func (p *Process) Summarizer() summary.Summarizer {
	own, _ := p.sources.Origin()
	return summary.Choose(p.sources.Own().SummarizerFor(own), p.access.Load(), summary.Own{})
}

// SummarizerOf is who would write the task's next narrative in this process, which has no other's key.
func (p *Process) SummarizerOf(s *archive.Snapshot, facts *budget.Facts, own summary.Own) summary.Summarizer {
	origin, _ := p.sources.Origin()
	settings := p.sources.Resolve(origin, s.Summary().Folder, s.Summary().Project).SummarizerFor(origin)
	if p.callsNoModel || facts.Settings.Summarizer.Provider == experiments.ProviderBuiltin {
		settings.Provider = experiments.ProviderBuiltin
	}
	return p.choose(settings, facts, own)
}

func (p *Process) choose(settings experiments.Summarizer, facts *budget.Facts, own summary.Own) summary.Summarizer {
	own.Model = facts.Model
	if facts.Hosting.AddsOnly {
		return summary.Summarizer{} // the agent writes its own
	}
	if window := facts.KnownWindow(); window.Source != budget.WindowDefault {
		own.Model.ContextWindow = cmp.Or(window.Input, window.Size)
	}
	return summary.Choose(settings, p.access.Load(), own)
}

// SummarizerName says who writes the task's narratives in the process that drives it.
func (p *Process) SummarizerName(s *archive.Snapshot, facts *budget.Facts, own summary.Own) string {
	settings := p.SettingsOf(s).SummarizerFor(p.originOf(s.Setup()))
	if p.IsServedElsewhere(s) && settings.Provider == experiments.ProviderAuto && settings.BaseURL == "" {
		return s.Setup().Serving.Summarizer
	}
	return p.choose(settings, facts, own).Name()
}

// TestSummarizer makes one tiny call to the summarizer in the settings. Every process remembers a failure until the summarizer has worked.
func (p *Process) TestSummarizer(ctx context.Context) (summary.Trial, error) {
	summarizer := p.Summarizer()
	trial, err := summarizer.Test(ctx)
	if err == nil {
		p.folder.FailedTests().Forget(summarizer.Subject())
	} else if ctx.Err() == nil {
		p.folder.FailedTests().Put(summarizer.Subject(), archive.FailedTest{Reason: condense.Redact(err.Error()), TestedAt: time.Now().UTC()})
	}
	return trial, err
}

// Writers says who writes narratives, who pays, and whether its last test failed.
func (p *Process) Writers() summary.Writers {
	summarizer := p.Summarizer()
	writers := summarizer.Writers()
	writers.Failure = p.folder.FailedTests().Get(summarizer.Subject()).Reason
	return writers
}

// NoteSummary takes a summary by the summarizer in the settings for a test that it has passed.
func (p *Process) NoteSummary(made archive.Figures) {
	if summarizer := p.Summarizer(); made.Method == archive.MethodModel && made.Summarizer == summarizer.Name() {
		p.folder.FailedTests().Forget(summarizer.Subject())
	}
}
