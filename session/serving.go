package session

import (
	"condenser/experiments"
	"condenser/session/store"
)

// serving is what is in force for a task whose requests pass a gateway: the settings of the process that served the last one.
// Every other process shows these, and condenses by them.
type serving struct {
	// Owner is that process's Manager.
	Owner            string  `json:"owner"`
	Auto             bool    `json:"auto,omitempty"`
	Threshold        float64 `json:"threshold"`
	WarningThreshold float64 `json:"warningThreshold"`
	Target           float64 `json:"target"`
	ThresholdTokens  int     `json:"thresholdTokens,omitempty"`
	Window           int     `json:"window,omitempty"`
	Economy          bool    `json:"economy,omitempty"`
	CacheSeconds     int     `json:"cacheSeconds,omitempty"`
	PreserveRecent   int     `json:"preserveRecent"`
	CompressTools    bool    `json:"compressTools,omitempty"`
	Summarizer       string  `json:"summarizer"`
}

// noteServing records that this process serves the task. A failure leaves the others a little behind, and is not reported.
func (t *task) noteServing() {
	s, model := t.m.Settings(), t.head.Model.ID
	now := serving{
		Owner: t.m.owner, Auto: s.AutoCondenseContext, Threshold: s.ThresholdFor(model), WarningThreshold: s.WarningThreshold,
		Target: s.Target, ThresholdTokens: s.ThresholdTokens, Window: s.WindowFor(model), Economy: s.Economy, CacheSeconds: s.CacheSeconds,
		PreserveRecent: s.PreserveRecent, CompressTools: s.CompressTools, Summarizer: t.summarizer().name(),
	}
	if now == t.head.Serving {
		return
	}
	err := t.write(func(*store.Tx) error {
		t.head.Serving = now
		return nil
	})
	if err != nil {
		_ = t.refresh()
	}
}

func (t *task) servedElsewhere() bool {
	return t.head.Serving.Owner != "" && t.head.Serving.Owner != t.m.owner
}

// settings are those in force for the task. The summarizer stays this process's own, as no other's key is here.
func (t *task) settings() experiments.Settings {
	s, in := t.m.Settings(), t.head.Serving
	if !t.servedElsewhere() {
		return s
	}
	s.AutoCondenseContext, s.Economy, s.CacheSeconds = in.Auto, in.Economy, in.CacheSeconds
	s.Threshold, s.WarningThreshold, s.Target, s.ThresholdTokens = in.Threshold, in.WarningThreshold, in.Target, in.ThresholdTokens
	s.ModelThresholds, s.ModelWindows = nil, map[string]int{t.head.Model.ID: in.Window}
	s.PreserveRecent, s.CompressTools = in.PreserveRecent, in.CompressTools
	return s
}

// summarizerInForce names who writes the narratives of automatic condensations.
func (t *task) summarizerInForce() string {
	if t.servedElsewhere() {
		return t.head.Serving.Summarizer
	}
	return t.summarizer().name()
}
