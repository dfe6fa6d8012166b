package ledger

import (
	"path"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

func (r *Record) addFiles(base fact, act action.Action) {
	for _, change := range act.Changes {
		r.addChange(base, act, change)
	}
	for _, file := range act.Reads {
		f := base
		f.section, f.key = read, excerpt.Redact(file)
		f.outcome = outcomeOfRead(base.outcome, act, file)
		r.add(f, f.key, names.Called)
	}
}

// outcomeOfRead also blames a file that the output misses, and one that the last command of a failed line names.
func outcomeOfRead(outcome *chat.Outcome, act action.Action, file string) *chat.Outcome {
	if outcome == nil {
		return &chat.Outcome{Ending: chat.Interrupted}
	}
	endsFailedLine := act.Purpose == chat.Shell && outcome.Ending == chat.Failed && action.EndsInViewOf(act.Subject, file)
	if endsFailedLine || strings.Contains(outcome.Output, file+": No such file") {
		return &chat.Outcome{Ending: chat.Failed}
	}
	return outcomeForFile(outcome, act, file)
}

// addChange notes what a call did to a file. Commands clear much away, so there only the agent's own files count.
func (r *Record) addChange(f fact, act action.Action, change chat.Change) {
	f.section, f.key, f.handle = changed, excerpt.Redact(change.Path), r.history[f.from].Handle
	f.text, f.fate = clean(change.Added), excerpt.Redact(change.Fate)
	f.outcome = outcomeForFile(f.outcome, act, f.key)
	if act.Purpose == chat.Shell && change.Fate != "" && change.Text == "" {
		f.key = r.changedAs(f.key, act.Folder)
		if f.key != "" && f.ended() == chat.Succeeded {
			r.add(f, "", names.Written)
			if change.Fate != chat.Deleted { // mostly a scratch file
				r.edits++
			}
		}
		return
	}
	f.change = clean(change.Text)
	f.overwrites = overwrites(change, act.Purpose)
	r.add(f, f.key+"\n"+f.change, names.Written)
	if !f.failed() {
		r.edits++
	}
	if name := path.Base(f.key); !slices.Contains(r.changedFiles[name], path.Clean(f.key)) {
		r.changedFiles[name] = append(r.changedFiles[name], path.Clean(f.key))
	}
}

// changedAs returns the path under which the agent changed a file that a command names, or nothing.
func (r *Record) changedAs(file, folder string) string {
	file = path.Clean(file)
	var found []string
	for _, known := range r.changedFiles[path.Base(file)] {
		if known == file || known == path.Join(folder, file) {
			return known
		}
		// A bare name may well be another file.
		if strings.Contains(file, "/") && strings.HasSuffix(known, "/"+file) {
			found = append(found, known)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// outcomeForFile is how a call ended for one of its files. A command line's exit status is its last command's.
func outcomeForFile(outcome *chat.Outcome, act action.Action, file string) *chat.Outcome {
	if outcome == nil || act.Purpose != chat.Shell || outcome.Ending.NeverRan() {
		return outcome
	}
	if outcome.Ending == chat.Failed && action.IsSingle(act.Subject) && !strings.Contains(act.Subject, ">") {
		return outcome
	}
	_, afterName, _ := strings.Cut(outcome.Output[:min(len(outcome.Output), 2000)], file)
	isComplainedOf := strings.HasPrefix(afterName, ": ") && excerpt.IsError(firstLine(afterName))
	if outcome.Ending.WentWrong() || outcome.Ending == chat.Running || outcome.Unread || isComplainedOf {
		return &chat.Outcome{}
	}
	return &chat.Outcome{Ending: chat.Succeeded}
}
