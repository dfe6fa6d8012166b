package work

import (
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
	// isReceipt marks a result that only says that a sub-agent was started.
	hasResult, isReceipt, isByOther bool
}

// A result is how one command of a line ended. Returned stands for unknown.
type result struct {
	ending chat.Ending
	// line is the output that shows it: a receipt or a complaint.
	line string
	// isSkipped marks a command that is known not to have run.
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
	r.isReceipt = r.Receipt || r.Background
	if r.OnlyViews && !r.Ending.WentWrong() {
		r.Output = "" // no list quotes a file that was read
	}
	r.Output, r.Reason = excerpt.Redact(r.Output), excerpt.Redact(r.Reason)
	return r
}

// judge works out how each command ended: by the exit status where that speaks for it, and else by its own words.
func (r *run) judge() {
	r.results = make([]result, len(r.Steps))
	if !r.hasResult || r.Ending.NeverRan() {
		return
	}
	r.readReceipts()
	for i, step := range slices.Backward(r.Steps) {
		if r.results[i].ending == chat.Returned && step.Proven && r.Ending == chat.Succeeded {
			r.results[i].ending = chat.Succeeded
		}
		if r.results[i].ending != chat.Returned && step.Needs >= 0 {
			r.results[step.Needs].ending = chat.Succeeded
		}
	}
	r.judgeChores()
	if suspects := r.suspects(); len(suspects) == 1 && r.Steps[suspects[0]].Role != action.Looks {
		r.results[suspects[0]].ending = chat.Failed
	}
	for i, step := range r.Steps {
		r.results[i].isSkipped = step.Needs >= 0 && (r.results[step.Needs].ending == chat.Failed || r.results[step.Needs].isSkipped)
	}
}

// judgeChores goes by the silence of those commands that say so when they fail, such as rm and sed.
func (r *run) judgeChores() {
	complaints := complaintsIn(r.Output)
	// A line that was stopped, or still runs, may not have got past its first slow command.
	isReached, mayBeStuck := !r.Unread, r.Ending == chat.Running || r.Ending == chat.Interrupted
	for i, step := range r.Steps {
		if isSlow := step.Role > action.Looks || step.Program == "sleep"; mayBeStuck && isSlow || step.Program == "exit" {
			isReached = false
		}
		if step.Role > action.Views && step.Program != "git" || r.results[i].ending != chat.Returned {
			continue
		}
		ran := isReached && !step.Optional && (step.Needs < 0 || r.results[step.Needs].ending == chat.Succeeded)
		switch complaint := complaints.of(step); {
		case complaint != "":
			r.results[i].line = complaint
			if len(step.Edits) <= 1 && step.Program != "git" && r.isOnly(i) {
				r.results[i].ending = chat.Failed
			}
		case step.Proven && r.Ending == chat.Failed && i == len(r.Steps)-1:
		case ran && !step.Muted && step.Role < action.Checks:
			r.results[i].ending = chat.Succeeded
		}
	}
}

// isOnly reports whether no other command of the line has the same program.
func (r *run) isOnly(i int) bool {
	isSame := func(step action.Step) bool { return step.Program == r.Steps[i].Program }
	return !slices.ContainsFunc(r.Steps[:i], isSame) && !slices.ContainsFunc(r.Steps[i+1:], isSame)
}

// suspects returns the commands that may have made the line fail.
func (r *run) suspects() []int {
	var suspects []int
	for i, step := range r.Steps {
		switch {
		case r.Ending != chat.Failed || !step.Proven:
		case r.results[i].ending == chat.Failed:
			return []int{i}
		case r.results[i].ending == chat.Returned && (step.Role > action.Views || suspects == nil || r.results[i].line != ""):
			suspects = append(suspects, i)
		}
	}
	return suspects
}

// complaints holds the first line with which each program complained, as in "rm: cannot remove …".
type complaints map[string]string

// complainers says who is behind the names that are no program's: git's, and the shell's for a redirection or a cd.
var complainers = map[string]string{"fatal": "git", "error": "git", "bash": "sh", "zsh": "sh", "(eval)": "sh"}

func complaintsIn(output string) complaints {
	const longestName = 30
	found := complaints{}
	for line := range strings.Lines(output) {
		name, _, complains := strings.Cut(line[:min(len(line), longestName)], ":")
		name = strings.TrimSpace(name[strings.LastIndexByte(name, '/')+1:])
		if program, ok := complainers[name]; ok {
			name = program
		}
		if complains && found[name] == "" {
			found[name] = strings.TrimSpace(line)
		}
	}
	return found
}

func (c complaints) of(step action.Step) string {
	written, _, _ := strings.Cut(step.Text, " ")
	switch {
	case c[step.Program] != "":
		return c[step.Program]
	case step.Output != "" && step.Output != "/dev/null" || step.Program == "cd":
		return c["sh"] + c[written]
	}
	return c[written]
}

// isOwnOutput reports whether all that the line printed is one command's.
func (r *run) isOwnOutput(i int) bool {
	for other, step := range r.Steps {
		isFilter := step.Piped && step.Role <= action.Looks
		if other != i && step.Role != action.Chore && step.Output == "" && !isFilter {
			return false
		}
	}
	return true
}

func lastBytes(text string, size int) string {
	return strings.ToValidUTF8(strings.TrimSpace(text[max(0, len(text)-size):]), "")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
