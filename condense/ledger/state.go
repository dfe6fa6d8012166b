package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// What the facts of the working state are about. A job's key ends in its id.
const (
	aboutMode   = "mode"
	aboutMove   = "move"
	aboutFolder = "folder"
	aboutJob    = "job "
	aboutHeld   = "held "
)

// stand makes a fact the working state on its subject.
func (r *Record) stand(about, label string, f fact) {
	f.section, f.key, f.label = state, about, label
	r.standing[about] = r.stamped(f)
}

// trackState notes what a call says of the mode, the folder and the jobs that run.
func (r *Record) trackState(f fact, act action.Action) {
	if f.outcome == nil || f.ended().NeverRan() {
		return
	}
	switch {
	case act.Purpose == chat.Switching && !f.failed():
		r.stand(aboutMode, "The last change of mode", f)
	case act.Purpose == chat.Moving && !f.failed():
		r.stand(aboutMove, "The last change of working folder", f)
		delete(r.standing, aboutFolder)
	case f.outcome.Folder != "":
		r.stand(aboutFolder, "A result last said that the shell is in", fact{from: f.from, at: f.at, text: clean(f.outcome.Folder)})
	case act.Folder != "" && !f.failed():
		r.stand(aboutFolder, "The last command that named a folder ran in", fact{from: f.from, at: f.at, text: clean(act.Folder)})
	}
	ends := f.outcome.Exit != "" || (act.Stops && f.ended() != chat.Failed) || (f.ended() == chat.Succeeded && act.Purpose != chat.Acting)
	for _, id := range act.Jobs {
		// A wait for several jobs names those that have ended.
		if _, runs := r.standing[aboutJob+id]; runs && ends && (len(act.Jobs) == 1 || act.Stops || strings.Contains(f.outcome.Output, id)) {
			delete(r.standing, aboutJob+id)
		}
	}
	if act.Purpose == chat.Shell && !f.failed() {
		for _, id := range action.Kills(f.text) {
			delete(r.standing, aboutJob+id)
		}
	}
	if f.ended() == chat.Running && !f.resumed {
		r.stand(aboutJob+cmp.Or(f.outcome.Job, f.text), "Left running, and no end was reported", f)
	}
}

// trackApproval notes a call that waits for approval, until it is made again.
func (r *Record) trackApproval(f fact, act action.Action) {
	switch {
	case act.Purpose == chat.Proposing:
		return
	case act.Purpose == chat.Editing && len(act.Changes) > 0:
		f.text = "edit " + act.Changes[0].Path
	default:
		f.text = act.Subject
	}
	about := aboutHeld + f.text
	delete(r.standing, about)
	if f.ended() == chat.Held {
		f.text = clean(f.text)
		r.stand(about, "Was awaiting approval, and may not have run", f)
	}
}

// attendedJob returns the call that started the one job that a later call names.
func (r *Record) attendedJob(act action.Action) (fact, bool) {
	if len(act.Jobs) != 1 {
		return fact{}, false
	}
	return r.job(act.Jobs[0])
}

// job returns the call that started a job which still runs.
func (r *Record) job(id string) (fact, bool) {
	standing, ok := r.standing[aboutJob+id]
	if !ok {
		return fact{}, false
	}
	return r.facts[standing.order], true
}

// addJobReport notes the host's news of a job.
func (r *Record) addJobReport(f fact, notice chat.Notice) {
	job, known := r.job(notice.Job)
	outcome := notice.Outcome
	outcome.Output = clean(outcome.Output)
	if outcome.Ending != chat.Running {
		delete(r.standing, aboutJob+notice.Job)
	}
	if outcome.Ending == chat.Running || (!known && outcome.Output == "") {
		f.section, f.key = notices, opening(f.text)
		r.add(f, f.text, names.Printed)
		return
	}
	f.section, f.outcome, f.report = commands, &outcome, outcome.Output != ""
	outcome.Output = cmp.Or(outcome.Output, f.text)
	if known {
		f.resume(job)
	}
	if len(f.programs) > 0 {
		f.weighStatus()
	}
	r.add(f, outcome.Output, names.Printed)
}

// gatherState lists the working state that the kept messages don't show.
func (d *draft) gatherState() {
	for _, about := range slices.Sorted(maps.Keys(d.standing)) {
		if f := d.standing[about]; d.leaves(f) {
			d.entries[state] = append(d.entries[state], &entry{fact: f})
		}
	}
}

func (d *draft) writeState(e *entry, size int) string {
	size = max(size, short)
	start := "- " + e.label + ": "
	switch {
	case e.key == aboutFolder:
		return "- " + e.label + " " + excerpt.Line(e.text, medium) + " (" + e.handle + ")"
	case !strings.HasPrefix(e.key, aboutJob):
		return start + d.call(e, size) + " → " + excerpt.Line(firstLine(e.outcome.Output), 2*size)
	case e.outcome.Job == "":
		return start + d.call(e, size)
	}
	return start + d.call(e, size) + ", id " + excerpt.Line(e.outcome.Job, medium)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
