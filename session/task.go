package session

import (
	"sync"
	"time"

	"condenser/internal/llm"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
	"condenser/session/summary"
)

// task is one process's hold on a task. Its methods need its lock, which guards all but usedAt, warm and log.
type task struct {
	sync.Mutex
	m         *Manager
	id        string
	file      *archive.Task
	summaries *summary.Runner
	announcer announcer

	// lastRequest is the last context that was handed out, and isAnswered says that its answer is on record.
	lastRequest budget.Request
	isAnswered  bool
	// upstream is where the task's requests go, if they pass a gateway. It holds a key, and so is never stored.
	upstream *llm.Endpoint
	// plugin is set if this process follows the task for one.
	plugin *pluginState
	// waiters counts the callers who wait for a summary, and watchesPause says that one will be started after a long pause.
	waiters      int
	watchesPause bool
	// dropped marks a task that the Manager no longer knows. Whoever locks it must ask again.
	dropped bool

	log logFollower

	usedAt time.Time
	warm   bool
}

func newTask(m *Manager, taskID string) *task {
	t := &task{m: m, id: taskID, file: m.folder.Task(taskID)}
	t.announcer = announcer{taskID: taskID, listen: m.listen, notifies: t.notifiesUser}
	t.summaries = summary.NewRunner(t, m.owner, m.background)
	return t
}

// update stores what edit changes, announces it, and returns the task as it then is.
func (t *task) update(durability archive.Durability, edit func(*archive.Change) error) (*archive.Snapshot, error) {
	var before *archive.Snapshot
	var hasFilled bool
	changed, err := t.file.Update(durability, func(c *archive.Change) error {
		before = c.Before()
		if err := edit(c); err != nil || !c.IsChanged() {
			return err
		}
		b := t.budget(c.Now())
		c.SetSizes(b.Tokens(), b.Window.Size, b.Scale)
		// Whoever condenses has settled the warning, and alone knows what its caller will add.
		if len(c.Now().Condensations()) == len(before.Condensations()) {
			c.Meter().Warned, hasFilled = b.IsHigh(), b.IsHigh() && !b.Warned
		}
		return nil
	})
	if hasCaughtUp := t.announcer.isUnstored && !t.file.IsHeld(); err != nil || (!changed && !hasCaughtUp) {
		return t.file.Cached(), err
	}
	s := t.file.Cached()
	if !t.m.scratch {
		t.m.indexes.noteChange(before, s)
	}
	t.summaries.DropIfVoid(s)
	now := t.view(s)
	t.announcer.changed(before, now)
	if hasFilled {
		t.announcer.warn(now.Budget, now.Budget.Tokens(), false)
	}
	return s, nil
}

// Update is update for what may stay in memory. With Report, it makes the task a summary.Task.
func (t *task) Update(edit func(*archive.Change) error) error {
	_, err := t.update(archive.MayHold, edit)
	return err
}

// Report tells the user of a failure that stops nothing.
func (t *task) Report(message string) { t.announcer.problem(message) }

// commit is update for a caller who wants the status. It starts the background summary if that is due.
func (t *task) commit(durability archive.Durability, edit func(*archive.Change) error) (report.Status, error) {
	s, err := t.update(durability, edit)
	if err != nil {
		return report.Status{}, err
	}
	return t.statusAfterChange(s), nil
}

func (t *task) statusAfterChange(s *archive.Snapshot) report.Status {
	now := t.view(s)
	now.Summarizing = t.summarizeAhead(s, now.Budget, 0) || now.Summarizing
	return now.Status()
}

// budget joins what a snapshot holds with what only this process knows.
func (t *task) budget(s *archive.Snapshot) *budget.Budget {
	facts := budget.FactsOf(s, t.m.SettingsOf(s).Settings, time.Now())
	state, summarizer := t.summaries.State(s), t.summarizer(s, &facts)
	facts.LastRequest = t.lastRequest
	facts.Summary = budget.Summary{
		Exists: state != summary.None, Writing: state == summary.Writing || state == summary.Elsewhere, Late: state == summary.Late,
		UsesModel: summarizer.UsesModel(), Prices: summarizer.Prices(),
	}
	return budget.New(facts)
}

// view is all that can be told of the task at a snapshot. It can be used with no lock.
func (t *task) view(s *archive.Snapshot) report.Task {
	b, draft := t.budget(s), summary.Draft(s)
	return report.Task{
		Snapshot: s, Budget: b, Resolution: t.m.SettingsOf(s), Summarizer: t.summarizerName(s, &b.Facts), Unstored: t.file.Unstored(),
		Summarizing: t.summaries.Lease(s) != nil, SummaryReady: draft != nil && draft.Failure == "",
	}
}

// notifiesUser is the task's notifyUser.
func (t *task) notifiesUser() bool {
	if s := t.file.Cached(); s != nil {
		return t.m.SettingsOf(s).Settings.NotifyUser
	}
	return t.m.Settings("").NotifyUser
}

// forgetDeleted follows the removal of the task's file.
func (t *task) forgetDeleted() {
	t.summaries.Drop()
	t.file.Reset()
	t.upstream = nil
	t.announcer.deleted()
}
