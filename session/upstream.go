package session

import (
	"context"
	"time"

	"condenser/experiments"
	"condenser/internal/llm"
	"condenser/session/archive"
	"condenser/session/budget"
)

// This file is what follows from knowing where a task's requests go. The `auto` summarizer calls that endpoint,
// and the task shares what is learned of the window with all that use the same model there.

const (
	listInterval = time.Hour
	listTimeout  = 20 * time.Second
)

// meetUpstream follows a request of a locked task. Once in a process it says that a subscription writes no summary,
// and once in a listInterval it asks an upstream for its window.
func (m *Manager) meetUpstream(t *Task, upstream llm.Endpoint, facts *budget.Facts) {
	if settings := facts.Settings; upstream.UsesSubscription() {
		wouldCall := settings.AutoCondenseContext && settings.Summarizer.Provider == experiments.ProviderAuto && settings.Summarizer.BaseURL == ""
		if wouldCall && !m.hasToldOfSubscription.Swap(true) {
			t.Events.Problem("This agent signs in with a subscription, which is for its own requests only, " +
				"so the builtin summarizer writes the narratives. To have a model write them, set summarizer.provider and a key.")
		}
		return
	}
	subject := windowSubject(upstream)
	if at, wasAsked := m.windowAskedAt.Load(subject); facts.KnownWindow().Source != budget.WindowUser && (!wasAsked || time.Since(at.(time.Time)) >= listInterval) {
		m.windowAskedAt.Store(subject, time.Now())
		m.Background.Go("asking for a window", func() { m.askForWindow(t.id, upstream) })
	}
}

func windowSubject(upstream llm.Endpoint) string {
	return archive.Subject(upstream.BaseURL + "\x00" + upstream.Model)
}

// askForWindow reads the upstream's list of models. A failure costs no more than a refusal that will teach the same.
func (m *Manager) askForWindow(taskID string, upstream llm.Endpoint) {
	ctx, cancel := context.WithTimeout(m.Background, listTimeout)
	defer cancel()
	upstream.Transport = m.Transport()
	listed := llm.ListedWindow(ctx, upstream)
	if listed == 0 {
		return
	}
	t := m.tasks.Lock(taskID)
	defer t.Unlock()
	_ = t.Update(func(c *archive.Change) error {
		if c.Meter().Counting.Upstream == windowSubject(upstream) {
			*c.Meter() = t.Budget(c.Now()).AfterListing(listed)
			t.shareWindow(c)
		}
		return nil
	})
}

// shareWindow brings the task's facts and the upstream's lesson to the newer of the two.
func (t *Task) shareWindow(c *archive.Change) {
	if t.own.Upstream == nil {
		return
	}
	windows, subject := t.m.Folder.Windows(), windowSubject(*t.own.Upstream)
	meter, isNews := budget.AfterSharing(*c.Meter(), subject, windows.Get(subject), time.Now())
	if *c.Meter() = meter; isNews {
		windows.Put(subject, meter.Counting.WindowFacts)
	}
}
