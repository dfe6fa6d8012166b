package session

import (
	"sync"
	"time"

	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/events"
	"condenser/session/plan"
	"condenser/session/report"
	"condenser/session/summary"
)

// Task is one process's hold on a task. Its lock guards all of it, and its methods need that lock.
type Task struct {
	sync.Mutex
	// File is for reading. Changes go through Store.
	File   *archive.Task
	Events events.Announcer

	m         *Manager
	id        string
	summaries *summary.Runner
	// own is how this process can reach the agent's model. It may hold a key, and so is never stored.
	own summary.Own
	// lastRequest is the last context that was handed out, and isAnswered says that its answer is on record.
	lastRequest budget.Request
	isAnswered  bool
	// waiters counts the callers who wait for a summary, and watchesPause says that one will be started after a long pause.
	waiters      int
	watchesPause bool
}

func (m *Manager) newTask(taskID string) *Task {
	t := &Task{m: m, id: taskID, File: m.Folder.Task(taskID), own: summary.Own{TaskID: taskID}}
	t.Events = events.Announcer{TaskID: taskID, Listen: m.listen, Notifies: t.notifiesUser}
	t.summaries = summary.NewRunner(t, m.ID, m.Background)
	return t
}

// Store stores what edit changes, announces it, and returns the task as it then is.
func (t *Task) Store(durability archive.Durability, edit func(*archive.Change) error) (*archive.Snapshot, error) {
	var before *archive.Snapshot
	var hasFilled bool
	changed, err := t.File.Update(durability, func(c *archive.Change) error {
		before = c.Before()
		if err := edit(c); err != nil || !c.IsChanged() {
			return err
		}
		b := t.Budget(c.Now())
		c.SetSizes(b.Tokens(), b.Window.Size, b.Scale)
		// Whoever condenses has settled the warning, and alone knows what its caller will add.
		if len(c.Now().Condensations()) == len(before.Condensations()) {
			c.Meter().Warned, hasFilled = b.IsHigh(), b.IsHigh() && !b.Warned
		}
		return nil
	})
	if hasCaughtUp := t.Events.IsUnstored && !t.File.IsHeld(); err != nil || (!changed && !hasCaughtUp) {
		return t.File.Cached(), err
	}
	s := t.File.Cached()
	if !t.m.scratch {
		t.m.Indexer.NoteChange(before, s)
	}
	t.summaries.DropIfVoid(s)
	now := t.View(s)
	t.Events.Changed(before, now)
	if hasFilled {
		t.Events.Warn(now.Budget, now.Budget.Tokens(), false)
	}
	return s, nil
}

// Update is Store for what may stay in memory. With Report, it makes the task a summary.Task.
func (t *Task) Update(edit func(*archive.Change) error) error {
	_, err := t.Store(archive.MayHold, edit)
	return err
}

// Report tells the user of a failure that stops nothing.
func (t *Task) Report(message string) { t.Events.Problem(message) }

// commit is Store for a caller who wants the status. It starts the background summary if that is due.
func (t *Task) commit(durability archive.Durability, edit func(*archive.Change) error) (report.Status, error) {
	s, err := t.Store(durability, edit)
	if err != nil {
		return report.Status{}, err
	}
	return t.statusAfterChange(s), nil
}

func (t *Task) statusAfterChange(s *archive.Snapshot) report.Status {
	now := t.View(s)
	now.Summarizing = t.summarizeAhead(s, now.Budget, 0) || now.Summarizing
	return now.Status()
}

// Budget joins what a snapshot holds with what only this process knows.
func (t *Task) Budget(s *archive.Snapshot) *budget.Budget {
	facts := budget.FactsOf(s, t.m.SettingsOf(s).Settings, time.Now())
	state, summarizer := t.summaries.State(s), t.m.SummarizerOf(s, &facts, t.own)
	facts.LastRequest = t.lastRequest
	facts.Summary = budget.Summary{
		Exists: state != summary.None, Writing: state == summary.Writing || state == summary.Elsewhere, Late: state == summary.Late,
		UsesModel: summarizer.UsesModel(), Prices: summarizer.Prices(),
	}
	return budget.New(facts)
}

// View is all that can be told of the task at a snapshot. It can be used with no lock.
func (t *Task) View(s *archive.Snapshot) report.Task {
	b, draft := t.Budget(s), summary.Draft(s)
	return report.Task{
		Snapshot: s, Budget: b, Resolution: t.m.SettingsOf(s), Summarizer: t.m.SummarizerName(s, &b.Facts, t.own), Unstored: t.File.Unstored(),
		Summarizing: t.summaries.Lease(s) != nil, SummaryReady: draft != nil && draft.Failure == "",
	}
}

// Planner plans on a snapshot, whose budget b is. It can be used with no lock.
func (t *Task) Planner(s *archive.Snapshot, b *budget.Budget) plan.Planner {
	p := plan.Planner{Snapshot: s, Budget: b, ProjectPins: t.m.Projects.PinsFor(s)}
	if !t.m.scratch {
		p.SearchIn = t.m.DataDir()
	}
	return p
}

// NoteServing is driver.Process's, for this task.
func (t *Task) NoteServing(c *archive.Change, setup *archive.Setup) budget.Facts {
	return t.m.NoteServing(c, setup, t.own)
}

// NotePlugin notes that this process's client is inside the task's agent, and can call its model.
func (t *Task) NotePlugin() { t.own.HasPlugin = true }

// notifiesUser is the task's notifyUser.
func (t *Task) notifiesUser() bool {
	if s := t.File.Cached(); s != nil {
		return t.m.SettingsOf(s).Settings.NotifyUser
	}
	return t.m.Settings("").NotifyUser
}

// forgetDeleted follows the removal of the task's file.
func (t *Task) forgetDeleted() {
	t.summaries.Drop()
	t.File.Reset()
	t.own.Upstream = nil
	t.Events.Deleted()
}

// Footprint is warm.Value's.
func (t *Task) Footprint() int { return t.File.Footprint() }

// Cool frees the parsed context, unless the task holds something that its file doesn't.
func (t *Task) Cool() bool {
	if t.summaries.IsRunning() || t.waiters > 0 || t.File.IsHeld() {
		return false
	}
	t.File.Forget()
	return true
}
