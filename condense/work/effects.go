package work

import (
	"cmp"
	"slices"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// effects lists each call that must not be made twice, with what it made. One that failed stands among the checks.
func (w writer) effects(runs []*run) List {
	list := List{Heading: "Calls meant to have a lasting effect:"}
	for _, r := range slices.Backward(runs) {
		if !w.shows(r) || r.Ending.NeverRan() || r.Ending == chat.Running {
			continue
		}
		if r.acts() && !r.Ending.WentWrong() {
			list.Lines = append(list.Lines, w.effect(r, r.Subject, r.Ending, receiptIn(r.Output)))
		}
		if r.Unparsed && r.Ending != chat.Failed && action.MayLast(r.Subject) {
			list.Lines = append(list.Lines, w.line(r, r.Subject, " → ran, and could not be parsed, so its effects are unknown", ""))
		}
		for _, i := range r.stepsThat(action.Lasts) {
			if ending := r.results[i].ending; ending == chat.Succeeded || ending == chat.Returned && r.complaintOf(i) == "" {
				list.Lines = append(list.Lines, w.effect(r, r.Steps[i].Text, ending, r.receipt(i)))
			}
		}
	}
	return list
}

func (w writer) effect(r *run, text string, ending chat.Ending, receipt string) Line {
	verdict := " → " + verdicts[ending]
	switch {
	case !r.hasResult:
		verdict = " → no result"
	case ending == chat.Returned && r.Ending.WentWrong():
		verdict += ", in a line that ended: " + r.verdict()
	case ending == chat.Returned && receipt == "" && r.Purpose == chat.Shell && excerpt.Verdict(r.Output, false) != "":
		verdict, receipt = verdict+", in a line that printed", excerpt.Verdict(r.Output, false)
	case ending == chat.Returned && !r.Unread && (receipt != "" || r.Purpose != chat.Shell):
		verdict = " → ran"
	}
	if commitLine.MatchString(receipt) {
		text = "git commit" // its receipt repeats the message
	}
	return w.line(r, text, verdict, receipt)
}

// complaintOf returns the line by which a command with a hidden status says that it failed, if the output is its own.
func (r *run) complaintOf(i int) string {
	if !r.isOwnOutput(i) || r.Steps[i].Role == action.Lasts && isReceipt(firstLine(r.Output)) {
		return ""
	}
	return excerpt.Verdict(r.Output, true)
}

// refusals lists the calls that were refused or interrupted, and not made since.
func (w writer) refusals(runs []*run) List {
	list := List{Heading: "Calls that were refused or interrupted, and not made since:"}
	var later reruns
	listed := map[string]bool{}
	for _, r := range slices.Backward(runs) {
		isStopped := r.Ending == chat.Refused || r.Ending == chat.Interrupted
		if !isStopped {
			later.add(r)
			continue
		}
		isOpen := !later.repeat(r)
		if r.Ending == chat.Interrupted {
			isOpen = isOpen && !r.isStoppedByAgent() && !r.onlyLooks() && !later.settle(r, r.stepsThat(working...))
		}
		if isOpen && w.shows(r) && !listed[r.subject()] {
			list.Lines = append(list.Lines, w.line(r, r.subject(), " → "+r.verdict(), cmp.Or(r.Reason, firstLine(r.Output))))
		}
		listed[r.subject()] = true
	}
	return list
}
