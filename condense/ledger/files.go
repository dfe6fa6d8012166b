package ledger

import (
	"path"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

func (r *Record) addFiles(base fact, act action.Action) {
	if len(act.Changes) == 0 && len(act.Reads) == 0 {
		return
	}
	// Many files may share one text, such as the command line. Reading it for each would take quadratic time.
	const mostSharing = 16
	outcomes, shared, sharing := newFileOutcomes(base.outcome, act), "", 0
	for _, change := range act.Changes {
		switch {
		case change.Text == "":
		case change.Text != shared:
			shared, sharing = change.Text, 1
		case sharing < mostSharing:
			sharing++
		case len(shared) > longestPiece:
			change.Text, change.Added = change.Path, ""
		}
		f := base
		f.outcome = outcomes.of(change.Path)
		r.addChange(f, act, change)
	}
	for _, file := range act.Reads {
		f := base
		f.section, f.key, f.outcome = read, excerpt.Redact(file), outcomes.ofRead(file)
		r.add(f, f.key, names.Called)
	}
}

// addChange notes what a call did to a file. Commands clear much away, so there only the agent's own files count.
func (r *Record) addChange(f fact, act action.Action, change chat.Change) {
	f.section, f.key, f.handle = changed, excerpt.Redact(change.Path), r.history[f.from].Handle
	f.text, f.fate = clean(change.Added), excerpt.Redact(change.Fate)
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
	r.changedFiles.add(path.Clean(f.key))
}

// changedAs returns the path under which the agent changed a file that a command names, or nothing.
func (r *Record) changedAs(file, folder string) string {
	file = path.Clean(file)
	for _, spelling := range []string{file, path.Join(folder, file)} {
		if r.changedFiles.has[spelling] {
			return spelling
		}
	}
	return r.changedFiles.endingIn(file)
}

// fileOutcomes tells how a call ended for each of its files. It reads the call and its output only once.
type fileOutcomes struct {
	call *chat.Outcome
	// isShared says that the call's outcome is that of each file. A command line's exit status is only its last command's.
	isShared bool
	// unread holds the files that the output misses, and those that the last command of a failed line names.
	unread map[string]bool
}

func newFileOutcomes(call *chat.Outcome, act action.Action) fileOutcomes {
	if call == nil {
		return fileOutcomes{isShared: true}
	}
	o := fileOutcomes{call: call, isShared: act.Purpose != chat.Shell || call.Ending.NeverRan(), unread: missedIn(call.Output)}
	if act.Purpose == chat.Shell && call.Ending == chat.Failed {
		o.isShared = action.IsSingle(act.Subject) && !strings.Contains(act.Subject, ">")
		for _, file := range action.LastViewed(act.Subject) {
			o.unread[file] = true
		}
	}
	return o
}

// missedIn returns each way to read the name before a "No such file".
func missedIn(output string) map[string]bool {
	const longestName = 300
	missed := map[string]bool{}
	complaints := strings.Split(output, ": No such file")
	for _, before := range complaints[:len(complaints)-1] {
		line := "\n" + before[max(strings.LastIndexByte(before, '\n')+1, len(before)-longestName):]
		for at := range len(line) {
			if strings.IndexByte("\n /\\", line[at]) >= 0 {
				missed[line[at+1:]] = true
			}
		}
	}
	return missed
}

func (o fileOutcomes) ofRead(file string) *chat.Outcome {
	switch {
	case o.call == nil:
		return &chat.Outcome{Ending: chat.Interrupted}
	case o.unread[file]:
		return &chat.Outcome{Ending: chat.Failed}
	}
	return o.of(file)
}

func (o fileOutcomes) of(file string) *chat.Outcome {
	if o.isShared {
		return o.call
	}
	_, afterName, _ := strings.Cut(o.call.Output[:min(len(o.call.Output), 2000)], file)
	isComplainedOf := strings.HasPrefix(afterName, ": ") && excerpt.IsError(firstLine(afterName))
	if o.call.Ending.WentWrong() || o.call.Ending == chat.Running || o.call.Unread || isComplainedOf {
		return &chat.Outcome{}
	}
	return &chat.Outcome{Ending: chat.Succeeded}
}
