// Package plan works out what a condensation of a task would be, and words a task's record for other readers.
//
// It gives package condense a snapshot's material and a budget's sizes. It changes nothing, calls no model and needs no lock.
package plan

import (
	"condenser/session/archive"
	"condenser/session/budget"
)

// Order is one request for a smaller context.
type Order struct {
	budget.Goal
	Trigger archive.Trigger
	// Need is how soon an automatic condensation is due.
	Need  budget.Need
	Focus string
	// Edited is a narrative from the user.
	Edited *archive.Narrative
	// Pending is what the caller will add to the context.
	Pending int
	// History is what the caller came with, if anything. The condensation is for that, wherever others take the task meanwhile.
	History *archive.History
	// IsContested says that another request keeps moving the task, which would void a summary that is waited for.
	IsContested bool

	// mayGrow puts in a late summary, and need not make the context smaller.
	mayGrow bool
	// keeps, unless it is zero, takes the place of the setting preserveRecent.
	keeps int
}

// IsManual reports whether the user asked for it.
func (o Order) IsManual() bool { return o.Trigger == archive.TriggerManual }

// Rewrites reports whether the order is for another record of what is already condensed.
func (o Order) Rewrites(s *archive.Snapshot) bool {
	return s.Active() != nil && (o.Focus != "" || o.Edited != nil)
}

// Outcome is what has come of an order.
type Outcome uint8

const (
	// Gains has a condensation.
	Gains Outcome = iota
	// NoGain would not have made the context smaller.
	NoGain
	// Deferred lets a request that fits go up as it is, while the summary is written.
	Deferred
	// Overtaken says that another caller condensed or rewound the task first.
	Overtaken
)

// Plan is a condensation that is ready to be stored, or the reason why there is none.
type Plan struct {
	Outcome Outcome
	Reason  string

	Layer   archive.Layer
	Figures archive.Figures
	// Told is how many of the history's first messages an edit of its narrative would stand for.
	Told int
	// Over is the task that it was made from.
	Over *archive.Snapshot
}

// TooLate stands for a plan that was overtaken.
var TooLate = Plan{Outcome: Overtaken, Reason: "the task was condensed or rewound meanwhile"}

// AppliesTo reports whether the plan can still be stored on a task.
func (p Plan) AppliesTo(s *archive.Snapshot) bool {
	return s.ActiveNumber() == p.Over.ActiveNumber() && s.Holds(p.Over.Tip()) && s.Withdrawals() == p.Over.Withdrawals()
}
