// Package work follows what an agent's calls did, and says what is so at the end: the files changed, the lasting effects,
// the refusals, what still runs and what still fails. It is pure, and has no locks.
// Every text that it returns is redacted, and every wording is escaped for a condensed message.
package work

import (
	"cmp"
	"slices"

	"condenser/condense/action"
	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// Place is a message of a history: its index, and its handle.
type Place struct {
	At     int
	Handle string
	// IsInherited says that it is from an earlier session, whose mode, shell and jobs are not this one's.
	IsInherited bool
}

// Call is a call with what came of it.
type Call struct {
	Part   chat.Part
	Action action.Action
	// Outcome is nil if the call got no result. Answered is then the same as Made.
	Outcome        *chat.Outcome
	Made, Answered Place
}

// Kind is the list in which a line stands.
type Kind uint8

const (
	// Changed is a file, once, with what was done to it.
	Changed Kind = iota
	// Effect is a call that must not be made twice.
	Effect
	// Refused is a call that was refused or interrupted, and not made since.
	Refused
	// State is the mode, the folder, a job that still runs or a call that awaits approval.
	State
	// Check is the last run of a piece of work, such as a build or the tests, with how it ended.
	Check
	// Todo is an item of the todo list.
	Todo
	Kinds
)

// Line is one item of a list.
type Line struct {
	// At is the index of its last message. A list is shown in that order; for a todo it is the place in the list.
	At int
	// Wordings say it at ever greater length. Each is whole by itself, and starts with "- ".
	Wordings []string
	// Minor marks what is shown only with room to spare, such as a todo that is done.
	Minor bool
	// Failed marks a test, build or linter that went wrong, and that nothing has followed which could have mended it.
	Failed bool
}

// List is the lines of one kind, the most needed first, under their heading.
type List struct {
	Heading string
	Lines   []Line
}

// Log takes a history's calls in order. Once it has been asked for lists or texts, it takes no more.
type Log struct {
	runs  []*run
	tree  tree
	state state
	todos todos
	// lastReply is the last reply whose edits the host applied by itself.
	lastReply *run
	// checks holds the runs as they are judged at the end, once that has been asked for.
	checks []check
}

// NewLog returns an empty log.
func NewLog() *Log {
	return &Log{
		tree:  tree{paths: newPaths(), writingScripts: map[string]bool{}},
		state: state{jobs: map[string]*run{}, held: map[string]*run{}},
	}
}

// Add notes a call.
func (l *Log) Add(call Call) {
	r := newRun(call)
	l.todos.add(r)
	if r.Purpose == chat.Asking || r.Purpose == chat.Concluding || r.Purpose == chat.Planning {
		return
	}
	if job := l.state.followJobs(r); job != nil {
		l.resume(job, r)
		return
	}
	r.judge()
	l.tree.add(r)
	l.state.add(r)
	l.runs = append(l.runs, r)
}

// resume notes later news of a job.
func (l *Log) resume(job, news *run) {
	job.answered, job.Ending, job.Exit, job.Reason = news.answered, news.Ending, news.Exit, news.Reason
	if job.isReceipt || job.Purpose == chat.Delegating {
		job.Output, job.isReceipt = news.Output, false
	} else {
		job.Output = lastBytes(job.Output+"\n"+news.Output, longestJobOutput)
	}
	if news.Ending != chat.Running {
		job.judge()
	}
}

// AddJobNews notes the end of a job that a notice reports. It returns whether the log covers the notice, which then needs no line of its own.
func (l *Log) AddJobNews(at Place, notice chat.Notice) bool {
	if notice.Job == "" || notice.Outcome.Ending == chat.Running {
		return false
	}
	news := newRun(Call{Outcome: &notice.Outcome, Made: at, Answered: at})
	job := l.state.end(notice.Job)
	switch {
	case job != nil:
		l.resume(job, news)
	case news.Output != "":
		news.Purpose, news.Subject, news.isByOther = chat.Delegating, excerpt.Redact(notice.Text), false
		l.runs = append(l.runs, news)
	}
	return news.Output != ""
}

// AddReplyEdits notes the edits that the agent wrote out in a reply, with the outcome that the host then reported.
func (l *Log) AddReplyEdits(reply *chat.Message, made, at Place, outcome chat.Outcome) {
	edits := action.OfReply(reply)
	if len(edits.Edits) == 0 {
		// A complaint may follow the first word, after the agent's "Ok."
		if l.lastReply != nil && l.lastReply.answered.At == at.At-2 && outcome.Ending.WentWrong() {
			l.lastReply.Outcome = newRun(Call{Outcome: &outcome}).Outcome
		}
		return
	}
	if len(edits.Edits) > 1 && outcome.Ending == chat.Succeeded {
		outcome.Ending = chat.Returned // the human may have kept one of the files out
	}
	l.Add(Call{Part: chat.Part{Author: chat.Model}, Action: edits, Outcome: &outcome, Made: made, Answered: at})
	l.lastReply = l.runs[len(l.runs)-1]
}

// AddRequest notes that the human asked for new work, so that a todo list from before can say so.
func (l *Log) AddRequest(at int) { l.todos.requestAt = max(l.todos.requestAt, at) }

// Lists says what is so at the end of the history, as far as it rests on messages for which isGone holds.
// It is called several times for one log.
func (l *Log) Lists(isGone func(at int) bool) [Kinds]List {
	w := writer{l, isGone}
	return [Kinds]List{Changed: w.changedFiles(), Effect: w.effects(), Refused: w.refusals(), State: w.workingState(), Check: w.lastChecks(), Todo: l.todos.list(isGone)}
}

// Seen returns, in order, the texts that still hold. It leaves out an edit that was undone, a run that a later one
// outdates, a search that found nothing, a file that was only read, and the host's chores.
func (l *Log) Seen() []*digest.Passage {
	seen := append(l.outputs(), l.writtenLines()...)
	slices.SortStableFunc(seen, func(a, b *digest.Passage) int { return cmp.Compare(a.At, b.At) })
	return seen
}

// Root is the folder that most paths share, for which "…/" stands, or "" if none is worth it.
func (l *Log) Root() string { return l.tree.root }
