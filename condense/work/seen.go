package work

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

var nothingFound = regexp.MustCompile(`(?i)^\W*(?:no (?:match|file|result|output|content)|found 0|\w+ completed with no output)[^\n]*$`)

// outputs returns what the calls printed that still holds.
func (w writer) outputs(runs []*run) []Seen {
	var all []Seen
	for c := range w.judged(runs) {
		seen := Seen{Kind: Output, At: c.answered.At, Lead: w.call(c.run, cmp.Or(c.textOf(c.printers()), c.subject()), brief), Text: c.quotable()}
		switch {
		case seen.Text == "", c.isSettled, nothingFound.MatchString(c.Output[:min(len(c.Output), 200)]), c.isChore():
			continue
		case c.Purpose == chat.Delegating && !c.isBad:
			seen.Kind = Report
		case c.onlyLooks():
			seen.Kind = Looked
		case c.isBad || c.verdict == "ok":
			seen.Lead += c.since + " → " + c.verdict
		default:
			seen.Lead += c.since
		}
		all = append(all, seen)
	}
	slices.Reverse(all)
	return all
}

// printers returns the commands from which a line's output may come.
func (r *run) printers() []int {
	return slices.DeleteFunc(r.stepsThat(append(working, action.Views, action.Looks)...), func(i int) bool { return r.Steps[i].Piped && r.Steps[i].Role == action.Views })
}

// isChore reports whether a call's output tells nothing of the work, or only what a file holds.
func (r *run) isChore() bool {
	switch r.Purpose {
	case chat.Shell:
		if r.onlyLooks() && r.Ending == chat.Failed && !strings.Contains(r.Output, "\n") {
			return true
		}
		// What git says of a commit or a switch of branches is no finding.
		return !r.Unparsed && r.stepsThat(action.Looks) == nil && !slices.ContainsFunc(r.stepsThat(working...), func(i int) bool {
			return r.Steps[i].Program != "git" || r.results[i].ending != chat.Succeeded
		})
	case chat.Delegating:
		return r.isReceipt
	case chat.Unplaced, chat.Acting:
		return r.onlyLooks() && r.Ending.WentWrong() || r.Stops || strings.Contains(strings.ToLower(r.Tool), "tool") && r.Looks
	}
	return true
}

// quotable takes the error lines out of a check that passed, where they would read as its verdict.
func (c check) quotable() string {
	if c.verdict != "ok" || c.stepsThat(action.Checks) == nil {
		return c.Output
	}
	return strings.Join(slices.DeleteFunc(strings.Split(c.Output, "\n"), excerpt.IsError), "\n")
}
