package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"condenser/experiments"
	"condenser/session/archive"
)

// This file words a task's settings, and where they come from.

// behindStatus names the settings on which a status's figures rest.
var behindStatus = []string{
	experiments.Flag, "threshold", "modelThresholds", "thresholdTokens", "warningThreshold", "target", "modelWindows", "economy", "summarizer.provider", "summarizer.model",
}

func (t Task) settings() []experiments.Value {
	return slices.DeleteFunc(t.Resolution.ValuesOf(behindStatus...), func(value experiments.Value) bool {
		return value.Name != experiments.Flag && value.Source == experiments.SourceDefault
	})
}

var lowerings = map[archive.Cause]string{
	archive.CauseThresholdTokens: "by thresholdTokens",
	archive.CauseAgent:           "to come before the agent's own compaction",
	archive.CauseLimit:           "to leave room for the reply",
}

func (t Task) lowered() string {
	asked, cause := t.Budget.Lowering()
	if cause == "" {
		return ""
	}
	return fmt.Sprintf("The threshold is lowered from %s to %s, %s.", Short(asked), Short(t.Budget.CondenseAt), lowerings[cause])
}

// OnOrOff words a flag.
func OnOrOff(isOn bool) string {
	if isOn {
		return "on"
	}
	return "off"
}

// Setting words a value, and a table whole.
func Setting(value any) string {
	switch value := value.(type) {
	case nil:
		return "not set"
	case bool:
		return OnOrOff(value)
	case string:
		return value
	}
	encoded, _ := json.Marshal(value) // plain values always encode
	return string(encoded)
}

// Flag is autoCondenseContext, with its source.
func (s Status) Flag() experiments.Value { return s.Settings[0] }

// SettingsLine has the settings behind the status, each with its source.
func (s Status) SettingsLine() string {
	var parts []string
	for _, value := range s.Settings {
		parts = append(parts, fmt.Sprintf("%s %s (%s)", value.Name, Setting(value.Value), value.From))
	}
	return strings.Join(parts, ", ")
}

// Policy says when the task is condensed.
func (s Status) Policy() string {
	switch {
	case s.Paused:
		return "paused for this task"
	case !s.AutoCondenseContext && (s.Hosted != nil || s.Launched):
		return "off: the agent compacts by itself"
	case !s.AutoCondenseContext:
		return "off: a request that would not fit loses its oldest messages"
	case s.Hosted != nil && s.Hosted.AddsOnly:
		return "by the agent itself; Condenser adds your words, the pins and the ledger"
	case s.Hosted != nil && s.Hosted.OnlyByHand:
		return "only on /compact, as the agent's auto-compact is off"
	case s.Held:
		return "held after an undo, until the request would not fit"
	}
	return fmt.Sprintf("warns at %s, condenses at %s, down to %s", Short(s.WarnAt), s.WhenDue(), Short(s.Target))
}

// WhenDue words CondenseAt, to follow "at".
func (s Status) WhenDue() string {
	if s.Economy.Enabled {
		return Short(s.CondenseAt) + " or when that pays"
	}
	return Short(s.CondenseAt)
}
