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

// StoreInStages has edit store a history: in one change or, if much of it is new, in several with ever more of it.
// It needs a task that has been read.
func (t *Task) StoreInStages(durability archive.Durability, history *archive.History, edit func(c *archive.Change, stage *archive.History, isLast bool) error) (s *archive.Snapshot, err error) {
	stages, err := t.File.Stages(history)
	for i := 0; i < len(stages) && err == nil; i++ {
		s, err = t.Store(durability, func(c *archive.Change) error { return edit(c, stages[i], i == len(stages)-1) })
	}
	return s, err
}

// Update is Store for a change that may stay in memory if the disk refuses it. With Report, it makes the task a summary.Task.
func (t *Task) Update(edit func(*archive.Change) error) error {
	_, err := t.Store(archive.MayHold, edit)
	return err
}

// Report tells the user of a failure that stops nothing.
func (t *Task) Report(message string) { t.Events.Problem(message) }

// statusAfter takes what Store returns, for a caller who wants the status. It starts the background summary if that is due.
func (t *Task) statusAfter(s *archive.Snapshot, err error) (report.Status, error) {
	if err != nil {
		return report.Status{}, err
	}
	now := t.View(s)
	now.Summarizing = t.summarizeAhead(s, now.Budget, 0) || now.Summarizing
	return now.Status(), nil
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

// NoteServing records in a setup that this process serves the task, and returns the facts that follow from it.
func (t *Task) NoteServing(c *archive.Change, setup *archive.Setup) budget.Facts {
	return t.m.NoteServing(c, setup, t.own)
}

// NotePlugin notes that this process's client is inside the task's agent, and can call its model.
func (t *Task) NotePlugin() { t.own.HasPlugin = true }

// notifiesUser is the setting notifyUser for this task.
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

// Footprint estimates the bytes that the parsed context holds.
func (t *Task) Footprint() int { return t.File.Footprint() }

// Cool frees the parsed context, unless the task holds something that its file doesn't.
func (t *Task) Cool() bool {
	if t.summaries.IsRunning() || t.waiters > 0 || t.File.IsHeld() {
		return false
	}
	t.File.Forget()
	return true
}
