package work

import (
	"cmp"
	"slices"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// effects lists each call that must not be made twice, with what it made. One that failed stands among the checks.
func (w writer) effects() List {
	list := List{Heading: "Calls meant to have a lasting effect:"}
	for _, r := range slices.Backward(w.runs) {
		if !w.shows(r) || r.Ending.NeverRan() || r.Ending == chat.Running {
			continue
		}
		if r.acts() && !r.Ending.WentWrong() {
			list.Lines = append(list.Lines, w.effect(r, r.Subject, r.Ending, receiptIn(r.Output)))
		}
		if r.Unparsed && r.Ending != chat.Failed && action.MayLast(r.Subject) {
			list.Lines = append(list.Lines, w.line(r, r.Subject, " → ran, and could not be parsed, so its effects are unknown", ""))
		}
		for _, i := range r.stepsThat(is(action.Lasts)) {
			ending := r.results[i].ending
			if ending == chat.Succeeded || (ending == chat.Returned && r.complaintOf(i) == "") {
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
	case ending != chat.Returned:
	case r.Ending.WentWrong():
		verdict += ", in a line that ended: " + r.verdict()
	case receipt == "" && r.Purpose == chat.Shell:
		receipt = excerpt.Verdict(r.Output, false)
		if receipt != "" {
			verdict += ", in a line that printed"
		}
	case !r.Unread:
		verdict = " → ran"
	}
	if commitLine.MatchString(receipt) {
		text = "git commit" // its receipt repeats the message
	}
	return w.line(r, text, verdict, receipt)
}

// complaintOf returns the line by which a command with a hidden status says that it failed, if the output is its own.
func (r *run) complaintOf(i int) string {
	if !r.isOwnOutput(i) || isReceipt(firstLine(r.Output)) {
		return ""
	}
	return excerpt.Verdict(r.Output, true)
}

// refusals lists the calls that were refused or interrupted, and not made since.
func (w writer) refusals() List {
	list := List{Heading: "Calls that were refused or interrupted, and not made since:"}
	later, listed := newReruns(), map[string]bool{}
	for _, r := range slices.Backward(w.runs) {
		isOpen := r.Ending == chat.Refused
		if r.Ending == chat.Interrupted {
			isOpen = r.Reason != stoppedByAgent && !r.onlyLooks() && !later.cover(r, r.stepsThat(action.Step.DoesWork))
		}
		if isOpen && !later.repeat(r) && w.shows(r) && !listed[r.subject()] {
			list.Lines = append(list.Lines, w.line(r, r.subject(), " → "+r.verdict(), cmp.Or(r.Reason, firstLine(r.Output))))
			listed[r.subject()] = true
		}
		later.add(r)
	}
	return list
}
