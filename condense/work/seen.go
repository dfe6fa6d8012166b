package work

import (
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
	for c := range w.standing(runs) {
		seen := Seen{Kind: Output, At: c.answered.At, Lead: w.call(c.run, c.subject(), brief), Text: c.Output}
		switch {
		case c.Output == "", nothingFound.MatchString(c.Output[:min(len(c.Output), 200)]), c.isChore():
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
		if c.verdict == "ok" && seen.Kind == Output && c.stepsThat(action.Checks) != nil {
			seen.Text = withoutErrors(seen.Text)
		}
		all = append(all, seen)
	}
	slices.Reverse(all)
	return all
}

// isChore reports whether a call's output tells nothing of the work, or only what a file holds.
func (r *run) isChore() bool {
	switch r.Purpose {
	case chat.Shell:
		return !r.Unparsed && r.stepsThat(append(working, action.Looks)...) == nil
	case chat.Delegating:
		return r.isReceipt
	case chat.Unplaced, chat.Acting:
		return r.onlyLooks() && r.Ending.WentWrong() || r.Stops || strings.Contains(strings.ToLower(r.Tool), "tool") && r.Looks
	}
	return true
}

// withoutErrors takes the error lines out of a run that passed, where they would read as its verdict.
func withoutErrors(output string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(output, "\n"), excerpt.IsError), "\n")
}
