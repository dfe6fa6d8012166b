package work

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// A check is what a call shows of its work.
type check struct {
	*run
	// steps are the commands that the verdict is about.
	steps         []int
	verdict, line string
	isBad         bool
	// since says what came after it, and isSettled that its work ran again.
	since     string
	isSettled bool
	// isListed says that it has a line among the checks.
	isListed bool
}

// checkOf judges the work of a call by the exit status, as far as that speaks for it, and by a failure that the output reports.
func checkOf(r *run) check {
	c := check{run: r, steps: r.stepsThat(working...), verdict: r.verdict()}
	failed := slices.IndexFunc(r.results, func(one result) bool { return one.ending == chat.Failed })
	isProven := !slices.ContainsFunc(c.steps, func(i int) bool { return r.results[i].ending != chat.Succeeded })
	suspects := r.suspects()
	switch {
	case r.Ending == chat.Failed && (len(r.Steps) == 0 || slices.ContainsFunc(suspects, func(i int) bool { return r.Steps[i].Role >= action.Works })):
		if c.steps, c.isBad = suspects, true; failed >= 0 && r.Steps[failed].Role >= action.Works {
			c.line = r.results[failed].line
		}
		c.line = cmp.Or(c.line, excerpt.Verdict(r.Output, false), excerpt.FirstError(r.Output), lastLines(r.Output))
		if r.Output == "" && len(suspects) > 1 && r.Steps[suspects[len(suspects)-1]].Role == action.Looks {
			c.verdict += ", which may only mean that the search found nothing"
		}
	case failed >= 0 && r.Steps[failed].Role >= action.Works:
		c.steps, c.isBad, c.verdict, c.line = []int{failed}, true, "failed", r.results[failed].line
	case len(c.steps) == 0 || !r.hasResult || r.Ending == chat.Running:
	default:
		c.readOutput(isProven)
	}
	return c
}

// readOutput looks for a failure that the status doesn't show. The surer the status, the plainer that must be.
func (c *check) readOutput(isProven bool) {
	checks := c.stepsThat(action.Checks)
	switch {
	case isProven && checks == nil:
	case isProven && c.Exit != "":
		c.line = excerpt.FailedCheck(c.Output)
	case checks != nil:
		c.line = excerpt.Verdict(c.Output, !isProven)
	default:
		c.line = c.complaintOf(c.steps[0])
	}
	if checks != nil {
		c.steps = checks
		isProven = !slices.ContainsFunc(checks, func(i int) bool { return c.results[i].ending != chat.Succeeded })
	}
	switch c.isBad = c.line != ""; {
	case c.isBad:
		c.verdict = "printed errors"
	case c.Unread:
		c.line = c.Output
	case isProven:
		c.verdict, c.line = "ok", excerpt.Tally(c.Output)
	default:
		c.verdict, c.line = "exit status not shown", excerpt.Tally(c.Output)
	}
}

// lastLines is the end of a complaint that has no known mark.
func lastLines(output string) string {
	const size = 200
	if len(output) <= size {
		return output
	}
	return "… " + output[strings.LastIndexByte(output, '\n')+1:]
}

// judged yields each call that ran, in the light of those after it, the newest first.
func (w writer) judged(runs []*run) iter.Seq[check] {
	return func(yield func(check) bool) {
		const manyEdits = 20
		var later reruns
		wasChecked := false
		for _, r := range slices.Backward(runs) {
			if r.Ending.NeverRan() {
				continue
			}
			c := checkOf(r)
			isCheck := slices.ContainsFunc(c.steps, func(i int) bool { return r.Steps[i].Role == action.Checks })
			c.isSettled = later.lines[r.subject()] || c.isBad && later.settle(r, c.steps) || isCheck && later.settle(r, c.steps[max(0, len(c.steps)-1):])
			switch {
			case (isCheck || c.isBad) && later.resemble(r, c.steps):
				c.since = beforeLaterWork
			case r.edits < w.edits && (isCheck || c.isBad && (r.Unparsed || r.Purpose == chat.Editing || r.stepsThat(action.Works) != nil)):
				c.since = beforeLaterEdits
			}
			// After edits, only a check's own last run is worth telling, and after many only the very last check.
			isOutdated := c.isSettled || r.edits < w.edits && (c.since == beforeLaterWork || c.since != "" && !isCheck && r.Purpose != chat.Editing)
			isOutdated = isOutdated || c.since != "" && w.edits-r.edits > manyEdits && (wasChecked || !isCheck)
			wasChecked = wasChecked || isCheck
			c.isListed = (isCheck || c.isBad) && !isOutdated && !r.onlyLooks() && r.Ending != chat.Running && r.Ending != chat.Interrupted
			if later.add(r); !yield(c) {
				return
			}
		}
	}
}

// checks lists the last run of each test, build and linter, and the other calls that failed and were not made again.
func (w writer) checks(runs []*run) List {
	list := List{Heading: "Last runs of checks, and calls that failed:"}
	for c := range w.judged(runs) {
		if !c.isListed || !w.shows(c.run) {
			continue
		}
		line := w.line(c.run, cmp.Or(c.textOf(c.steps), c.subject()), c.since+" → "+c.verdict, c.line)
		if c.isBad && strings.Contains(c.Output, "\n") {
			line.Wordings[2] = "- " + w.call(c.run, c.subject(), medium) + c.since + " → " + c.verdict + w.block(c.run)
		}
		line.Minor = !c.isBad && (c.since == beforeLaterWork || c.verdict != "ok" && c.line == "") || c.Purpose == chat.Editing && c.edits < w.edits
		list.Lines = append(list.Lines, line)
	}
	return list
}

// block sets the head, the errors and the tail of an output under a line, each row behind a bar.
func (w writer) block(r *run) string {
	var out strings.Builder
	for row := range strings.FieldsFuncSeq(excerpt.Escape(excerpt.Shrink(w.brief(r.Output), medium, r.answered.Handle)), func(c rune) bool { return c == '\n' || c == '\r' }) {
		if row = strings.TrimSpace(row); row != "" {
			out.WriteString("\n  | " + row)
		}
	}
	return out.String()
}

// onlyLooks reports whether a call did no work, so that its failure is no fault of the work.
func (r *run) onlyLooks() bool {
	if r.Purpose == chat.Shell {
		return !r.Unparsed && r.stepsThat(working...) == nil
	}
	return r.Purpose == chat.Reading || r.Purpose == chat.Unplaced && r.Looks
}
