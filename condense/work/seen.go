package work

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

var nothingFound = regexp.MustCompile(`(?i)^\W*(?:no (?:match|file|result|output|content)|found 0|\w+ completed with no output)[^\n]*$`)

// outputs returns what the calls printed that still holds.
func (l *Log) outputs() (all []*digest.Passage) {
	for _, c := range slices.Backward(l.judged()) {
		text := c.quotable()
		if text == "" || c.isSettled || nothingFound.MatchString(c.Output[:min(len(c.Output), 200)]) || c.isChore() {
			continue
		}
		seen := &digest.Passage{Source: digest.Output, At: c.answered.At, Lead: l.call(c.run, cmp.Or(c.textOf(c.stepsThat(prints)), c.subject()), brief), Text: text}
		switch {
		case c.Purpose == chat.Delegating && !c.isBad:
			seen.Source = digest.Report
		case c.onlyLooks():
			seen.Source = digest.Looked
		case c.isBad || c.verdict == "ok":
			seen.Lead += c.since + " → " + c.verdict
		default:
			seen.Lead += c.since
		}
		all = append(all, seen)
	}
	return all
}

// prints reports whether a line's output may come from a command.
func prints(step action.Step) bool {
	return !step.IsUtility() || (step.Role == action.Views && !step.Piped)
}

// isChore reports whether a call's output tells nothing of the work, or only what a file holds.
func (r *run) isChore() bool {
	switch r.Purpose {
	case chat.Shell:
		if r.onlyLooks() && r.Ending == chat.Failed && !strings.Contains(r.Output, "\n") {
			return true
		}
		if r.isReceipt && r.Job != "" && (r.Ending != chat.Running || r.made.IsInherited) {
			return true
		}
		// What git says of a commit or a switch of branches is no finding.
		findings := r.stepsThat(func(step action.Step) bool {
			return step.Role == action.Looks || (step.DoesWork() && step.Program != "git")
		})
		return !r.Unparsed && findings == nil && r.allSucceeded(r.stepsThat(action.Step.DoesWork))
	case chat.Delegating:
		return r.isReceipt
	case chat.Unplaced, chat.Acting:
		looksForTools := r.Looks && strings.Contains(strings.ToLower(r.Tool), "tool")
		return r.Stops || looksForTools || (r.onlyLooks() && r.Ending.WentWrong())
	}
	return true
}

// quotable takes the error lines out of a check that passed, where they would read as its verdict.
func (c check) quotable() string {
	if c.verdict != "ok" || !c.isCheck() {
		return c.Output
	}
	return strings.Join(slices.DeleteFunc(strings.Split(c.Output, "\n"), excerpt.IsError), "\n")
}
