package session

import (
	"fmt"
	"log/slog"
	"time"

	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
)

// announcer turns what happens to one task into events, and remembers what listeners have heard. The task's lock guards it.
type announcer struct {
	taskID   string
	listen   func(Event)
	notifies func() bool

	heard archive.Progress
	// These say that listeners have heard of the task's end, of a disk that refuses it, and of a Condensing that has yet to end.
	isDeleted, isUnstored, isCondensing bool
}

func (a *announcer) notice(format string, args ...any) Notice {
	return Notice{TaskID: a.taskID, Message: fmt.Sprintf(format, args...), Notify: a.notifies()}
}

// changed follows a write of this process's.
func (a *announcer) changed(before *archive.Snapshot, now report.Task) {
	if now.Unstored != "" && !a.isUnstored {
		slog.Debug("carrying on from memory", "task", a.taskID)
		a.problem(now.Unstored)
	}
	a.isUnstored = now.Unstored != ""
	a.listen(Changed{now.Status()})
	if a.heard != (archive.Progress{}) {
		a.skipRestored(before)
		a.condensedElsewhere(before, time.Time{})
		a.withdrawn(before.Withdrawals() != a.heard.Withdrawals, true)
	}
	a.withdrawn(now.Withdrawals() != before.Withdrawals() && before.Length() > 0, false)
	a.heard, a.isDeleted = now.Progress(), false
}

// changedElsewhere follows other processes' writes. It tells of no condensation from before a time.
func (a *announcer) changedElsewhere(now report.Task, since time.Time) {
	a.listen(Changed{now.Status()})
	a.skipRestored(now.Snapshot)
	if b := now.Budget; b.Warned && !a.heard.Warned && !b.Held {
		a.warn(b, b.Tokens(), true)
	}
	a.withdrawn(a.heard != (archive.Progress{}) && now.Withdrawals() != a.heard.Withdrawals, true)
	a.condensedElsewhere(now.Snapshot, since)
	a.heard, a.isDeleted = now.Progress(), false
}

// skipRestored takes what came with an export as heard, since it is no news.
func (a *announcer) skipRestored(s *archive.Snapshot) {
	if start := s.ProgressAtStart(); start.Instance != "" && start.Instance != a.heard.Instance {
		a.heard = start
	}
}

func (a *announcer) condensedElsewhere(s *archive.Snapshot, since time.Time) {
	for number := a.heard.Condensations + 1; number <= len(s.Condensations()); number++ {
		if made := s.Condensation(number); made.CreatedAt.After(since) {
			a.condensed(report.Describe(a.taskID, made), true)
		}
	}
}

func (a *announcer) withdrawn(isSo, remote bool) {
	if isSo {
		notice := a.notice("Something was dropped, erased or corrected, or a drop was taken back, so the provider may rebuild its prompt cache.")
		notice.Remote = remote
		a.listen(Withdrawn{notice})
	}
}

func (a *announcer) deleted() {
	a.heard, a.isDeleted = archive.Progress{}, true
	a.listen(Deleted{a.taskID})
}

func (a *announcer) warn(b *budget.Budget, tokens int, remote bool) {
	notice := a.notice("%s", report.Warning(b, tokens))
	notice.Remote = remote
	a.listen(Warned{Notice: notice, Tokens: tokens, Window: b.Window.Size, AutoCondenseContext: b.Settings.AutoCondenseContext})
}

// problem tells of a failure that stops nothing.
func (a *announcer) problem(message string) { a.listen(Failed{Notice: a.notice("%s", message)}) }

// condensing announces a start, unless another caller of the same condensation has.
func (a *announcer) condensing(o order, before int) {
	if a.isCondensing {
		return
	}
	a.isCondensing = true
	verb, target := "Condensing", min(o.Target+o.pending, before)
	if o.Truncate {
		verb = "Truncating"
	}
	a.listen(Condensing{a.notice("%s the context: %s → %s tokens…", verb, report.Short(before), report.Short(target)), o.trigger, before, target})
}

func (a *announcer) condensed(made report.Condensation, remote bool) {
	a.listen(Condensed{made, made.Sentence(), a.notifies(), remote})
}

func (a *announcer) notCondensed(why any) {
	a.listen(Failed{Notice: a.notice("The context could not be condensed: %v.", why), Final: true})
}

// calledOff ends a Condensing that changed nothing. The user is shown that only if they asked for it.
func (a *announcer) calledOff(byUser bool) {
	notice := a.notice("Condensing was called off; it changed nothing.")
	notice.Notify = notice.Notify && byUser
	a.listen(Failed{Notice: notice, Final: true, Cancelled: true})
}
