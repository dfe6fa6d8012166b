package work

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// A run is a call, with how it and each of its commands ended. Its output is redacted.
type run struct {
	action.Action
	chat.Outcome
	part           chat.Part
	made, answered Place
	// results has one for each step.
	results []result
	// folder is where the call began, if that is known, and edits counts the changes of files up to the end of its work.
	folder string
	edits  int
	// shellFolder is where the host says that the shell stands afterwards.
	shellFolder string
	// isReceipt marks a result that only says that a job or a sub-agent was started.
	hasResult, isReceipt, isByOther bool
}

// A result is how one command of a line ended. Returned stands for unknown.
type result struct {
	ending chat.Ending
	// line is the output that shows it: a receipt or a complaint.
	line string
	// isSkipped marks a command that is chained to one that failed.
	isSkipped bool
}

// longestJobOutput is how much is kept of a job that is looked at again and again.
const longestJobOutput = 32 << 10

func newRun(call Call) *run {
	r := &run{Action: call.Action, part: call.Part, made: call.Made, answered: call.Answered, isByOther: call.Part.Author != chat.Model}
	if call.Outcome == nil {
		return r
	}
	r.Outcome, r.shellFolder, r.hasResult = *call.Outcome, call.Outcome.Folder, true
	onlyNamesJob := r.Job != "" && strings.Contains(r.Output, r.Job) && !strings.Contains(r.Output, "\n")
	r.isReceipt = r.Receipt || r.Background || onlyNamesJob
	if r.OnlyViews && !r.Ending.WentWrong() {
		r.Output = "" // no list quotes a file that was read
	}
	r.Output, r.Reason = excerpt.Redact(r.Output), excerpt.Redact(r.Reason)
	return r
}

// judge works out how each command ended: by its receipt, by the exit status where that speaks for it, or by its silence.
func (r *run) judge() {
	r.results = make([]result, len(r.Steps))
	if !r.hasResult || r.Ending.NeverRan() {
		return
	}
	r.readReceipts()
	complaints := complaintsIn(r.Output)
	// A line may not get past a slow command: one that still runs, was interrupted, or gave the status of failure.
	isUnfinished, mayHaveStopped := r.Ending == chat.Running || r.Ending == chat.Interrupted, false
	for i, step := range r.Steps {
		result := &r.results[i]
		isReached := !mayHaveStopped && !step.Optional && (!step.Chained || (i > 0 && r.results[i-1].ending == chat.Succeeded))
		gaveStatus := r.Ending == chat.Failed && i == len(r.Steps)-1
		switch {
		case step.Proven && r.Ending == chat.Succeeded:
			result.ending = chat.Succeeded
		case result.ending != chat.Returned:
		case !step.SaysIfItFails():
			mayHaveStopped = mayHaveStopped || isUnfinished || (r.Ending == chat.Failed && step.Proven)
		case complaints.of(step) != "":
			result.line = complaints.of(step)
		case isReached && !gaveStatus && !step.Muted && !r.Unread:
			result.ending = chat.Succeeded
		}
		mayHaveStopped = mayHaveStopped || step.Program == "exit"
	}
	if suspects := r.suspects(); len(suspects) == 1 && r.Steps[suspects[0]].Role != action.Looks {
		r.results[suspects[0]].ending = chat.Failed
	}
	for i := 1; i < len(r.Steps); i++ {
		r.results[i].isSkipped = r.Steps[i].Chained && (r.results[i-1].ending == chat.Failed || r.results[i-1].isSkipped)
	}
}

// suspects returns the commands that may have made the line fail. A utility would have complained.
func (r *run) suspects() []int {
	var suspects []int
	for i, step := range r.Steps {
		isQuiet := step.IsUtility() && r.results[i].line == "" && len(r.Steps) > 1
		if r.Ending == chat.Failed && step.Proven && r.results[i].ending != chat.Succeeded && !isQuiet {
			suspects = append(suspects, i)
		}
	}
	return suspects
}

// complaints holds the first line with which each program complained, as in "rm: cannot remove …".
type complaints map[string]string

// errorSources gives the program for each prefix of an error that is not its name. The shell reports a failed redirection or cd.
var errorSources = map[string]string{"fatal": "git", "error": "git", "bash": "sh", "zsh": "sh", "(eval)": "sh"}

func complaintsIn(output string) complaints {
	const longestName = 30
	found := complaints{}
	for line := range strings.Lines(output) {
		name, _, complains := strings.Cut(line[:min(len(line), longestName)], ":")
		name = path.Base(strings.TrimSpace(name))
		name = cmp.Or(errorSources[name], name)
		if complains && found[name] == "" {
			found[name] = strings.TrimSpace(line)
		}
	}
	return found
}

func (c complaints) of(step action.Step) string {
	cmdlet, _, _ := strings.Cut(step.Text, " ")
	if step.Program == "cd" || (step.Output != "" && step.Output != "/dev/null") {
		return cmp.Or(c[step.Program], c[cmdlet], c["sh"])
	}
	return cmp.Or(c[step.Program], c[cmdlet])
}

// stepsThat returns the places of the commands that pass a test, and may have run.
func (r *run) stepsThat(test func(action.Step) bool) []int {
	var steps []int
	for i, step := range r.Steps {
		if test(step) && !r.results[i].isSkipped {
			steps = append(steps, i)
		}
	}
	return steps
}

func is(role action.Role) func(action.Step) bool {
	return func(step action.Step) bool { return step.Role == role }
}

// anyOf reports whether one of some commands passes a test.
func (r *run) anyOf(steps []int, test func(action.Step) bool) bool {
	return slices.ContainsFunc(steps, func(i int) bool { return test(r.Steps[i]) })
}

func (r *run) allSucceeded(steps []int) bool {
	return !slices.ContainsFunc(steps, func(i int) bool { return r.results[i].ending != chat.Succeeded })
}

// isOwnOutput reports whether all that the line printed is one command's.
func (r *run) isOwnOutput(i int) bool {
	for other, step := range r.Steps {
		isFilter := step.Piped && !step.DoesWork()
		isSilent := step.Role == action.Chore || step.Output != ""
		if other != i && !isSilent && !isFilter {
			return false
		}
	}
	return true
}

// onlyLooks reports whether a call did no work, so that its failure is no fault of the work.
func (r *run) onlyLooks() bool {
	if r.Purpose == chat.Shell {
		return !r.Unparsed && r.stepsThat(action.Step.DoesWork) == nil
	}
	return r.Purpose == chat.Reading || (r.Purpose == chat.Unplaced && r.Looks)
}

func lastBytes(text string, size int) string {
	return strings.ToValidUTF8(strings.TrimSpace(text[max(0, len(text)-size):]), "")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
