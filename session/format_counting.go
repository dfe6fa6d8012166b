package session

import "time"

// This file is the part of the stored format that holds what providers have taught. The rules in format.go apply.

// counting is what the provider has told us about the current model.
type counting struct {
	Anchor *anchor `json:"anchor,omitempty"`
	// The provider counts Unseen plus Ratio times our count. A zero Ratio means 1.
	Ratio  float64 `json:"ratio,omitempty"`
	Unseen int     `json:"unseen,omitempty"`
	windowFacts
	// Upstream names the server that those are about, if the task goes through the gateway.
	Upstream string `json:"upstream,omitempty"`
	// Last is the last usage that was reported, believed or not.
	Last report `json:"last,omitzero"`
	// Refused is the size that the last overflow error stated.
	Refused int `json:"refused,omitempty"`
}

// windowFacts is what a provider has shown of a model's window. The data folder also keeps it for each upstream and model.
type windowFacts struct {
	// Window was learned from an overflow error. One that is Guessed bounds the input alone.
	Window  int  `json:"window,omitempty"`
	Guessed bool `json:"guessed,omitempty"`
	// ReplyCounts tells that a request was refused for the room that it asked for its reply.
	ReplyCounts bool `json:"replyCounts,omitempty"`
	// Accepted is a request that was larger than the window on record. Listed is from the upstream's list of models.
	Accepted  int       `json:"accepted,omitempty"`
	Listed    int       `json:"listed,omitempty"`
	ChangedAt time.Time `json:"changedAt,omitzero"`
}

// report is a provider's usage, beside our count of the same request.
type report struct {
	Local  int `json:"local"`
	Input  int `json:"input"`
	Output int `json:"output"`
}

// cacheFacts is what is known of the provider's prompt cache.
type cacheFacts struct {
	UsedAt time.Time `json:"usedAt,omitzero"`
	// HourWrites tells that the last write was reported as kept for an hour.
	HourWrites bool `json:"hourWrites,omitempty"`
	// SurvivedSeconds is the longest pause after which the history was still read from it.
	SurvivedSeconds int `json:"survivedSeconds,omitempty"`
}

// storedShadow is an economy.Shadow.
type storedShadow struct {
	Tokens        int     `json:"tokens"`
	Real          int     `json:"real"`
	RequestsSince int     `json:"requestsSince"`
	LastAfter     int     `json:"lastAfter"`
	Condensations int     `json:"condensations"`
	Saved         float64 `json:"saved"`
}

// anchor ties our count of one request to the provider's.
type anchor struct {
	Key      contextKey `json:"key"`
	Tip      int        `json:"tip"`
	Local    int        `json:"local"`
	Reported int        `json:"reported"`
	// Attached is the part of Local that is the price of attachments.
	Attached int `json:"attached,omitempty"`
}

// binding is what a provider's refusals have shown of signed thinking.
type binding struct {
	// Model is one that binds thinking, though its name doesn't say so.
	Model string `json:"model,omitempty"`
	// Through is the last node whose thinking was refused although it seemed fresh.
	Through int `json:"through,omitempty"`
}
