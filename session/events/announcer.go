package events

import (
	"fmt"
	"log/slog"
	"time"

	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
)

// Announcer turns what happens to one task into events, and remembers what listeners have heard.
type Announcer struct {
	TaskID string
	Listen func(Event)
	// Notifies gives the task's notifyUser setting.
	Notifies func() bool
	// Heard is how far the task had come at the last event.
	Heard archive.Progress
	// These say that listeners have heard of the task's end, and of a disk that refuses it.
	IsDeleted, IsUnstored bool

	// isCondensing says that they have heard a Condensing that has yet to end.
	isCondensing bool
}

// Notice addresses a message to the user.
func (a *Announcer) Notice(message string) Notice {
	return Notice{TaskID: a.TaskID, Message: message, Notify: a.Notifies()}
}

// Changed follows a write of this process's.
func (a *Announcer) Changed(before *archive.Snapshot, now report.Task) {
	if now.Unstored != "" && !a.IsUnstored {
		slog.Debug("carrying on from memory", "task", a.TaskID)
		a.Problem(now.Unstored)
	}
	a.IsUnstored = now.Unstored != ""
	a.Listen(Changed{now.Status()})
	if a.Heard != (archive.Progress{}) {
		a.skipRestored(before)
		a.condensedElsewhere(before, time.Time{})
		a.withdrawn(before.Withdrawals() != a.Heard.Withdrawals, true)
	}
	a.withdrawn(now.Withdrawals() != before.Withdrawals() && before.Length() > 0, false)
	a.Heard, a.IsDeleted = now.Progress(), false
}

// ChangedElsewhere follows other processes' writes. It tells of no condensation from before a time.
func (a *Announcer) ChangedElsewhere(now report.Task, since time.Time) {
	a.Listen(Changed{now.Status()})
	a.skipRestored(now.Snapshot)
	if b := now.Budget; b.Warned && !a.Heard.Warned && !b.Held {
		a.Warn(b, b.Tokens(), true)
	}
	a.withdrawn(a.Heard != (archive.Progress{}) && now.Withdrawals() != a.Heard.Withdrawals, true)
	a.condensedElsewhere(now.Snapshot, since)
	a.Heard, a.IsDeleted = now.Progress(), false
}

// skipRestored takes what came with an export as heard, since it is no news.
func (a *Announcer) skipRestored(s *archive.Snapshot) {
	if start := s.ProgressAtStart(); start.Instance != "" && start.Instance != a.Heard.Instance {
		a.Heard = start
	}
}

func (a *Announcer) condensedElsewhere(s *archive.Snapshot, since time.Time) {
	for number := a.Heard.Condensations + 1; number <= len(s.Condensations()); number++ {
		if made := s.Condensation(number); made.CreatedAt.After(since) {
			a.Condensed(report.Describe(a.TaskID, made), true)
		}
	}
}

func (a *Announcer) withdrawn(isSo, remote bool) {
	if isSo {
		notice := a.Notice("Something was dropped, erased or corrected, or a drop was taken back, so the provider may rebuild its prompt cache.")
		notice.Remote = remote
		a.Listen(Withdrawn{notice})
	}
}

// Deleted follows the removal of the task.
func (a *Announcer) Deleted() {
	a.Heard, a.IsDeleted = archive.Progress{}, true
	a.Listen(Deleted{a.TaskID})
}

// Warn tells that the window is filling. remote marks what another process saw.
func (a *Announcer) Warn(b *budget.Budget, tokens int, remote bool) {
	notice := a.Notice(report.Warning(b, tokens))
	notice.Remote = remote
	a.Listen(Warned{Notice: notice, Tokens: tokens, Window: b.Window.Size, AutoCondenseContext: b.Settings.AutoCondenseContext})
}

// Problem tells of a failure that stops nothing.
func (a *Announcer) Problem(message string) { a.Listen(Failed{Notice: a.Notice(message)}) }

// Condensing announces a start, unless another caller of the same condensation has.
func (a *Announcer) Condensing(message string, trigger archive.Trigger, before, target int) {
	if !a.isCondensing {
		a.isCondensing = true
		a.Listen(Condensing{a.Notice(message), trigger, before, target})
	}
}

// EndCondensing reports whether the end is the caller's to announce. Of several who share a condensation, the first to finish does.
func (a *Announcer) EndCondensing() (isFirst bool) {
	isFirst, a.isCondensing = a.isCondensing, false
	return isFirst
}

// Condensed tells of a condensation that is stored.
func (a *Announcer) Condensed(made report.Condensation, remote bool) {
	a.Listen(Condensed{made, made.Sentence(), a.Notifies(), remote})
}

// NotCondensed tells of a failure that nothing makes up for.
func (a *Announcer) NotCondensed(why any) {
	a.Listen(Failed{Notice: a.Notice(fmt.Sprintf("The context could not be condensed: %v.", why)), Final: true})
}

// CalledOff ends a Condensing that changed nothing. The user is shown that only if they asked for it.
func (a *Announcer) CalledOff(byUser bool) {
	notice := a.Notice("Condensing was called off; it changed nothing.")
	notice.Notify = notice.Notify && byUser
	a.Listen(Failed{Notice: notice, Final: true, Cancelled: true})
}
