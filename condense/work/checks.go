package work

import (
	"cmp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// A check is what a call shows of its work.
type check struct {
	*run
	// steps are the commands that the verdict is about, and line is the output that shows it.
	steps         []int
	verdict, line string
	isBad         bool
	// since is beforeLaterWork, beforeLaterEdits or empty. isSettled says that the same work ran again.
	since     string
	isSettled bool
}

// checkOf judges the work of a call by the exit status, as far as that speaks for it, and by a failure that the output reports.
func checkOf(r *run) check {
	c := check{run: r, steps: r.stepsThat(action.Step.DoesWork), verdict: r.verdict()}
	failed := slices.IndexFunc(c.steps, func(i int) bool { return r.results[i].ending == chat.Failed })
	suspects := r.suspects()
	switch {
	case failed >= 0:
		c.steps, c.isBad = c.steps[failed:failed+1], true
		c.line = cmp.Or(r.results[c.steps[0]].line, errorIn(r.Output))
		if !slices.Contains(suspects, c.steps[0]) {
			c.verdict = "failed"
		}
	case r.Ending == chat.Failed && (len(r.Steps) == 0 || r.anyOf(suspects, action.Step.DoesWork)):
		c.steps, c.isBad, c.line = suspects, true, errorIn(r.Output)
		if r.Output == "" && r.anyOf(suspects, is(action.Looks)) {
			c.verdict += ", which may only mean that the search found nothing"
		}
	case c.steps != nil && r.hasResult && r.Ending != chat.Running:
		c.readOutput()
	}
	return c
}

// readOutput looks for a failure that the status doesn't show. The surer the status, the plainer that must be.
func (c *check) readOutput() {
	isProven, checks := c.allSucceeded(c.steps), c.stepsThat(is(action.Checks))
	switch {
	case checks == nil && isProven:
	case checks == nil:
		c.line = c.complaintOf(c.steps[0])
	case isProven && c.Exit != "":
		c.steps, c.line = checks, excerpt.FailedCheck(c.Output)
	default:
		c.steps, c.line = checks, excerpt.Verdict(c.Output, !isProven)
	}
	switch {
	case c.line != "":
		c.verdict, c.isBad = "printed errors", true
	case c.Unread:
		c.line = c.Output
	case c.allSucceeded(c.steps):
		c.verdict, c.line = "ok", excerpt.Tally(c.Output)
	default:
		c.verdict, c.line = "exit status not shown", excerpt.Tally(c.Output)
	}
}

func (c *check) isCheck() bool { return c.anyOf(c.steps, is(action.Checks)) }

// errorIn returns the line that best tells why a call failed, or else the end of its output.
func errorIn(output string) string {
	const longest = 200
	end := output
	if len(output) > longest {
		end = "… " + output[strings.LastIndexByte(output, '\n')+1:]
	}
	return cmp.Or(excerpt.Verdict(output, false), excerpt.FirstError(output), end)
}

// judged returns each call that ran, in the light of those after it, the newest first.
func (l *Log) judged() []check {
	if l.checks != nil {
		return l.checks
	}
	later := newReruns()
	for _, r := range slices.Backward(l.runs) {
		if r.Ending.NeverRan() {
			continue
		}
		c := checkOf(r)
		c.isSettled = later.texts[r.subject()]
		if c.isBad || c.isCheck() {
			c.isSettled = c.isSettled || later.cover(r, c.steps)
			editsMayMend := c.isCheck() || r.Unparsed || r.Purpose == chat.Editing || r.stepsThat(is(action.Works)) != nil
			if later.resemble(r, c.steps) {
				c.since = beforeLaterWork
			} else if r.edits < l.tree.edits && editsMayMend {
				c.since = beforeLaterEdits
			}
		}
		later.add(r)
		l.checks = append(l.checks, c)
	}
	return l.checks
}

// isOutdated reports whether edits have left a call not worth telling.
// After any, only a check's own last run and a failed edit are. After many, only the very last check is.
func (w writer) isOutdated(c check, isLastCheck bool) bool {
	const manyEdits = 20
	switch {
	case c.since == "" || c.edits == w.tree.edits:
		return false
	case c.since == beforeLaterWork:
		return true
	case w.tree.edits-c.edits > manyEdits:
		return !isLastCheck
	}
	return !c.isCheck() && c.Purpose != chat.Editing
}

// lastChecks lists the last run of each test, build and linter, and the other calls that failed and were not made again.
func (w writer) lastChecks() List {
	list := List{Heading: "Last runs of checks, and calls that failed:"}
	lastCheck := slices.IndexFunc(w.judged(), func(c check) bool { return c.isCheck() })
	for i, c := range w.judged() {
		isFault := c.isBad && !c.onlyLooks()
		isUnfinished := c.Ending == chat.Running || c.Ending == chat.Interrupted
		if (!c.isCheck() && !isFault) || isUnfinished || c.isSettled || w.isOutdated(c, i == lastCheck) || !w.shows(c.run) {
			continue
		}
		line := w.line(c.run, cmp.Or(c.textOf(c.steps), c.subject()), c.since+" → "+c.verdict, c.line)
		if c.isBad && strings.Contains(c.Output, "\n") {
			line.Wordings[2] = "- " + w.call(c.run, c.subject(), medium) + c.since + " → " + c.verdict + w.block(c.run)
		}
		if c.isBad {
			line.Failed, line.Minor = c.isCheck() && c.since == "", c.Purpose == chat.Editing && c.edits < w.tree.edits
		} else {
			line.Minor = c.since == beforeLaterWork || (c.verdict != "ok" && c.line == "")
		}
		list.Lines = append(list.Lines, line)
	}
	return list
}

// block sets the head, the errors and the tail of an output under a line, each row behind a bar.
func (w writer) block(r *run) string {
	var out strings.Builder
	shrunk := excerpt.Escape(excerpt.Shrink(w.Brief(r.Output), medium, r.answered.Handle))
	for row := range strings.Lines(strings.ReplaceAll(shrunk, "\r", "\n")) {
		if strings.TrimSpace(row) != "" {
			out.WriteString("\n  | " + strings.TrimSpace(row))
		}
	}
	return out.String()
}
