// Package report says how a task stands, to people and to the programs that show it: its status, outline, figures and export.
//
// It works on snapshots, so it needs no lock and holds up nobody. It changes nothing and calls no model.
// Its types with JSON tags are the protocol's. Their sizes are as the provider would count them.
package report

import (
	"cmp"
	"slices"

	"condenser/experiments"
	"condenser/session/archive"
	"condenser/session/budget"
)

// Task is a task at one moment, as one process sees it.
type Task struct {
	*archive.Snapshot
	Budget *budget.Budget
	// Resolution has its settings, each with its source.
	Resolution *experiments.Resolution
	// Summarizer names who writes the narratives of automatic condensations.
	Summarizer                string
	Summarizing, SummaryReady bool
	// Unstored says what a full or read-only disk has refused, and what to do.
	Unstored string
}

// Condensation describes one condensation or truncation.
type Condensation struct {
	TaskID  string `json:"taskId"`
	Changed bool   `json:"changed"`
	// Why words the cause, to follow "because".
	Why    string `json:"why,omitempty"`
	Undone bool   `json:"undone"`
	// PaidFor says what the cost is for, where no model wrote the summary. It follows "for".
	PaidFor string `json:"paidFor,omitempty"`
	// Replaces is, in an outline, the one that it was written in the place of after a drop, an erasure or a correction.
	Replaces string `json:"replaces,omitempty"`
	archive.Figures
}

// Describe tells of one of a task's condensations.
func Describe(taskID string, made *archive.Condensation) Condensation {
	c := Condensation{TaskID: taskID, Changed: true, Figures: made.Figures}
	c.Cause = cmp.Or(c.Cause, c.UsualCause())
	c.Why, c.PaidFor = Why(c.Cause), paidFor(c.Figures)
	return c
}

// Unchanged tells of a condensation by hand that had nothing to gain.
func Unchanged(taskID, reason string, tokens int) Condensation {
	figures := archive.Figures{Trigger: archive.TriggerManual, Reason: reason, TokensBefore: tokens, TokensAfter: tokens}
	figures.Cost.Dollars = new(0.0)
	return Condensation{TaskID: taskID, Figures: figures}
}

// condensationsOn lists those made along a snapshot's branch, oldest first, undone ones too.
func condensationsOn(s *archive.Snapshot) []Condensation {
	list, inForce := []Condensation{}, s.InForce()
	for number := 1; number <= len(s.Condensations()); number++ {
		made := s.Condensation(number)
		if applies := slices.Contains(inForce, made); applies || s.Holds(made.Tip) {
			list = append(list, Describe(s.ID(), made))
			list[len(list)-1].Undone, list[len(list)-1].Replaces = !applies, replacedBy(s, number)
		}
	}
	return list
}

// replacedBy is the handle of the condensation in whose place one was written, or empty.
func replacedBy(s *archive.Snapshot, number int) string {
	made := s.Condensation(number)
	for at := number - 1; at > made.Previous && made.Cause == archive.CauseWithdrawn; at-- {
		if before := s.Condensation(at); before.Previous == made.Previous && s.Holds(before.Tip) {
			return before.Handle
		}
	}
	return ""
}
