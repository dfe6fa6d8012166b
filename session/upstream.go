package session

import (
	"context"
	"strings"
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

// openFor opens the task for a gateway's request, which says all there is to say: what it leaves out no longer holds.
// more continues the same change.
func (t *Task) openFor(r *Request, more func(*archive.Change) error) (*archive.Snapshot, error) {
	upstream := r.Upstream
	// The name may be a piece of a large request, which it would keep alive.
	upstream.Model = strings.Clone(upstream.Model)
	r.Model.ID, t.own.Upstream = strings.Clone(r.Model.ID), &upstream
	params := OpenParams{
		Format: r.Format, Model: r.Model, System: orNull(r.System), Tools: orNull(r.Tools),
		Source: archive.GatewaySource, Project: r.Project, Agent: r.Agent, Parent: r.Parent, profile: r.Profile,
	}
	var facts budget.Facts
	// Nobody could act on a full disk's error, and the agent must go on.
	s, err := t.Open(archive.MayHold, params, func(c *archive.Change) error {
		setup := c.Now().Setup()
		setup.Model, setup.KnownLimit, setup.ListsTyped, setup.ProviderTrims = r.Model, archive.AgentLimit(r.AgentLimit), r.ListsTyped, r.ProviderTrims
		setup.Launched, setup.AsksFast = r.Launched, r.AsksFast
		facts = t.NoteServing(c, &setup)
		c.SetSetup(setup)
		t.shareWindow(c)
		return more(c)
	})
	switch settings := facts.Settings; {
	case err != nil:
	case upstream.UsesSubscription():
		wouldCall := settings.AutoCondenseContext && settings.Summarizer.Provider == experiments.ProviderAuto && settings.Summarizer.BaseURL == ""
		if wouldCall && t.m.throttle.allows("subscription", never) {
			t.Events.Problem("This agent signs in with a subscription, which is for its own requests only, " +
				"so the builtin summarizer writes the narratives. To have a model write them, set summarizer.provider and a key.")
		}
	case facts.KnownWindow().Source != budget.WindowUser && t.m.throttle.allows(windowSubject(upstream), listInterval):
		m, taskID := t.m, t.id
		m.Background.Go("asking for a window", func() { m.askForWindow(taskID, upstream) })
	}
	return s, err
}

// orNull clears a part that a request lacks, which open would otherwise keep from the request before.
func orNull(part []byte) []byte {
	if part == nil {
		return []byte("null")
	}
	return part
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
	meter, isNews := budget.Facts{Meter: *c.Meter(), Now: time.Now()}.AfterSharing(subject, windows.Get(subject))
	if *c.Meter() = meter; isNews {
		windows.Put(subject, meter.Counting.WindowFacts)
	}
}
