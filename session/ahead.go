package session

import (
	"context"
	"log/slog"
	"time"

	"condenser/condense/narrative"
	"condenser/internal/slow"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/events"
	"condenser/session/report"
	"condenser/session/summary"
)

// This file has a model's summary ready before it is needed.

// summarizeAhead starts one if the budget wants it, and reports whether it did.
// A failure to start is not the caller's: the condensation will try again, and report it.
func (t *Task) summarizeAhead(s *archive.Snapshot, b *budget.Budget, pending int) bool {
	return b.WantsSummary(pending) && !t.m.IsServedElsewhere(s) && t.startSummary(s, b)
}

// StatusForPlugin is the status of a task whose agent keeps its own context. It first starts the summary that the next compaction will want.
func (t *Task) StatusForPlugin(s *archive.Snapshot) report.Status {
	if b := t.Budget(s); b.LacksSummary() {
		t.startSummary(s, b)
	} else {
		t.summarizeAhead(s, b, 0)
	}
	return t.View(t.File.Cached()).Status()
}

func (t *Task) startSummary(s *archive.Snapshot, b *budget.Budget) bool {
	wanted := t.summaryOrder(s, b, summary.Settled(s), b.Target)
	if !wanted.HasWork(s) {
		return false
	}
	err := t.summaries.Start(s, wanted)
	if err != nil {
		slog.Debug("summary not started", "task", t.id, "error", err)
	}
	return t.summaries.IsRunning()
}

// summaryOrder asks for the narrative of the history's first messages, for a context of the target's size.
func (t *Task) summaryOrder(s *archive.Snapshot, b *budget.Budget, length, target int) summary.Order {
	wanted := summary.Order{Summarizer: t.m.SummarizerOf(s, &b.Facts, t.own), Length: length, Room: b.HistoryRoom(target)}
	switch {
	case !b.Settings.CompressTools:
	case b.UsesEconomy():
		wanted.Bulk = narrative.Halved
	default:
		wanted.Bulk = narrative.Shortened
	}
	if t.own.HasPlugin {
		wanted.Rereading = t.rereading
	}
	return wanted
}

// rereading is what it costs to have the model read the agent's last request again from the prompt cache, or 0 if that
// lacks the messages from a node on. Unlike the task's other methods, it takes the lock itself.
func (t *Task) rereading(first int) int {
	t.Lock()
	defer t.Unlock()
	s, err := t.File.Read()
	// The agent's last request may still hold what the user has taken out.
	if err != nil || !s.Holds(first) || s.Lacks(first) || s.Withdrawals() > 0 {
		return 0
	}
	return t.Budget(s).Rereading()
}

// watchForPause has economy's summary written while the human is away. It ends with the process, whose agent will not be back.
func (t *Task) watchForPause(b *budget.Budget) {
	if !b.Auto() || !b.Settings.Economy || (!b.Summary.UsesModel && !b.Hosting.IsHosted) || t.watchesPause {
		return
	}
	t.watchesPause = true
	m, taskID, wait := t.m, t.id, b.UntilLongPause()
	m.Background.Go("the wait for a pause", func() {
		for wait > 0 {
			select {
			case <-m.Background.Done():
				return
			case <-time.After(wait):
				wait = m.checkPause(taskID)
			}
		}
	})
}

// checkPause returns how much longer to wait, or else starts the summary.
func (m *Manager) checkPause(taskID string) (wait time.Duration) {
	t := m.tasks.Lock(taskID)
	defer t.Unlock()
	if s, err := t.File.Read(); err == nil {
		b := t.Budget(s)
		if wait = b.UntilLongPause(); wait <= 0 && s.IsHosted() {
			m.listen(events.Changed{Status: t.StatusForPlugin(s)})
		} else if wait <= 0 {
			t.summarizeAhead(s, b, 0)
		}
	}
	t.watchesPause = wait > 0
	return wait
}

// Cancel ends a task's summary job, in whichever process. A request that is waiting for it goes on with the builtin.
func (m *Manager) Cancel(ctx context.Context, taskID string) (report.Status, error) {
	return With(m, taskID, func(t *Task) (report.Status, error) {
		slow.Begin(ctx)
		t.summaries.Cancel()
		return t.statusAfter(t.Store(archive.MayHold, func(c *archive.Change) error {
			t.summaries.CancelElsewhere(c)
			return nil
		}))
	})
}
