package session

import (
	"context"
	"time"

	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/summary"
)

// This file tests the summarizer, and remembers a failure for every process until the summarizer has worked.

// TestSummarizer makes one tiny call to the summarizer in the settings.
func (m *Manager) TestSummarizer(ctx context.Context) (summary.Trial, error) {
	summarizer := m.Summarizer()
	trial, err := summarizer.Test(ctx)
	if err == nil {
		m.folder.FailedTests().Forget(summarizer.Subject())
	} else if ctx.Err() == nil {
		m.folder.FailedTests().Put(summarizer.Subject(), archive.FailedTest{Reason: condense.Redact(err.Error()), TestedAt: time.Now().UTC()})
	}
	return trial, err
}

// Writers says who writes narratives, who pays, and whether its last test failed.
func (m *Manager) Writers() summary.Writers {
	summarizer := m.Summarizer()
	writers := summarizer.Writers()
	writers.Failure = m.folder.FailedTests().Get(summarizer.Subject()).Reason
	return writers
}

// noteSummary takes a summary by the summarizer in the settings for a test that it has passed.
func (m *Manager) noteSummary(made archive.Figures) {
	if summarizer := m.Summarizer(); made.Method == archive.MethodModel && made.Summarizer == summarizer.Name() {
		m.folder.FailedTests().Forget(summarizer.Subject())
	}
}
