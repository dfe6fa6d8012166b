// Package events is what front ends are told of a task as it changes.
//
// An [Announcer] works on snapshots and changes no task. It has no lock of its own: its task's guards it.
package events

import (
	"condenser/session/archive"
	"condenser/session/report"
)

// Event is something that a front end may show: Changed, Deleted, Warned, Condensing, Condensed, Withdrawn or Failed.
type Event any

// Notice is the part of an event that is for the user.
type Notice struct {
	TaskID  string `json:"taskId"`
	Message string `json:"message"`
	// Notify is the notifyUser setting.
	Notify bool `json:"notify"`
	// Remote marks what another process did.
	Remote bool `json:"remote,omitempty"`
}

// Changed follows every change to a task.
type Changed struct{ report.Status }

// Deleted follows a task's deletion.
type Deleted struct {
	TaskID string `json:"taskId"`
}

// Warned comes once each time that the window fills to the warning level.
type Warned struct {
	Notice
	Tokens              int  `json:"tokens"`
	Window              int  `json:"window"`
	AutoCondenseContext bool `json:"autoCondenseContext"`
	// ByAgent marks the notice that the agent has compacted by itself.
	ByAgent bool `json:"byAgent,omitempty"`
}

// Condensing is always followed by Condensed or a final Failed.
type Condensing struct {
	Notice
	Trigger      archive.Trigger `json:"trigger"`
	TokensBefore int             `json:"tokensBefore"`
	Target       int             `json:"target"`
}

// Condensed announces a condensation or truncation.
type Condensed struct {
	report.Condensation
	Message string `json:"message"`
	Notify  bool   `json:"notify"`
	Remote  bool   `json:"remote,omitempty"`
}

// Withdrawn announces that the context has changed, as the user has dropped or erased something, or taken a drop back.
type Withdrawn struct{ Notice }

// Failed announces a failure. Unless it is Final, the builtin takes over.
type Failed struct {
	Notice
	Final     bool `json:"final"`
	Cancelled bool `json:"cancelled,omitempty"`
}
