package session

import (
	"context"
	"errors"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/summary"
)

// Stats is the telemetry of some tasks. It is worked out from their files, and goes nowhere.
type Stats struct {
	Tasks         int             `json:"tasks"`
	Bytes         int64           `json:"bytes"`
	Condensations int             `json:"condensations"`
	ByTrigger     map[Trigger]int `json:"byTrigger"`
	ByCause       map[Cause]int   `json:"byCause"`
	ByMethod      map[Method]int  `json:"byMethod"`
	// Undone counts the condensations that were taken back. Only their cost is in the other figures.
	Undone       int `json:"undone"`
	TokensBefore int `json:"tokensBefore"`
	TokensAfter  int `json:"tokensAfter"`
	// Waited is milliseconds.
	Waited              int64         `json:"waited"`
	Cost                summary.Spend `json:"cost"`
	CacheRebuildDollars *float64      `json:"cacheRebuildDollars"`
	// SavedTokens is the input not sent in the turns since each condensation.
	SavedTokens        int      `json:"savedTokens"`
	SavedDollars       *float64 `json:"savedDollars"`
	Failures           int      `json:"failures"`
	Overflows          int      `json:"overflows"`
	OverflowsRecovered int      `json:"overflowsRecovered"`
	// Rereads counts the files that an agent read again after a condensation had folded them.
	Rereads int `json:"rereads"`
	// These estimate what economy would have done while it was off.
	WouldHaveCondensed    int      `json:"wouldHaveCondensed"`
	WouldHaveSavedDollars *float64 `json:"wouldHaveSavedDollars"`
}

// Stats sums up one task or, with no id, all that can be read.
func (m *Manager) Stats(taskID string) (Stats, error) {
	if taskID != "" {
		return m.StatsOf([]string{taskID})
	}
	listing, err := m.List()
	var taskIDs []string
	for _, listed := range listing.Tasks {
		taskIDs = append(taskIDs, listed.TaskID)
	}
	stats, _ := m.StatsOf(taskIDs)
	return stats, err
}

// StatsOf sums up several tasks. Those that can't be read are left out, and named in the error.
func (m *Manager) StatsOf(taskIDs []string) (Stats, error) {
	stats := Stats{
		ByTrigger: map[Trigger]int{}, ByCause: map[Cause]int{}, ByMethod: map[Method]int{},
		CacheRebuildDollars: new(0.0), SavedDollars: new(0.0), WouldHaveSavedDollars: new(0.0),
	}
	var failures []error
	for _, taskID := range taskIDs {
		_, err := viewing(context.Background(), m, taskID, func(t *task) (any, error) { return nil, t.addTo(&stats) })
		failures = append(failures, err)
	}
	if stats.Cost.Calls == 0 {
		stats.Cost.Dollars = new(0.0)
	}
	return stats, errors.Join(failures...)
}

func (t *task) addTo(s *Stats) error {
	s.Tasks++
	s.Bytes += t.summary().Bytes
	s.Cost = s.Cost.Plus(t.spent())
	s.Failures += t.head.Failures
	s.Overflows += t.head.Overflows
	s.OverflowsRecovered += t.head.Recovered
	condensations, saved := t.wouldHaveSaved()
	s.WouldHaveCondensed += condensations
	s.WouldHaveSavedDollars = plusTimes(s.WouldHaveSavedDollars, saved, 1)
	undone := map[string]bool{}
	for _, c := range t.condensations() {
		undone[c.Handle] = c.Undone
	}
	for _, r := range t.records {
		s.Waited += r.Waited
		s.CacheRebuildDollars = plusTimes(s.CacheRebuildDollars, r.Cost.CacheRebuildDollars, 1)
		if undone[r.Handle] {
			s.Undone++
			continue
		}
		s.Condensations++
		s.ByCause[r.public(t.id).Cause]++
		s.ByTrigger[r.Trigger]++
		s.ByMethod[r.Method]++
		s.TokensBefore += r.TokensBefore
		s.TokensAfter += r.TokensAfter
	}
	if t.active() == nil {
		return nil
	}
	history, err := t.entries(t.branch)
	if err != nil {
		return err
	}
	s.SavedDollars = plusTimes(s.SavedDollars, &t.head.ColdSaved, 1)
	end := len(history)
	for _, r := range t.inForce() {
		start, turns := min(r.Length, end), 0
		for i := max(start, 1); i < len(history); i++ {
			if history[i].Role == chat.Assistant && history[i-1].Role != chat.Assistant {
				turns++
			}
		}
		s.SavedTokens += turns * (r.TokensBefore - r.TokensAfter)
		s.SavedDollars = plusTimes(s.SavedDollars, r.Cost.SavingPerTurnDollars, turns)
		s.Rereads += condense.Rereads(history, r.Cut, start, end)
		end = start
	}
	return nil
}

// plusTimes adds prices, of which one unknown makes the sum unknown.
func plusTimes(sum, price *float64, times int) *float64 {
	if sum == nil || price == nil {
		return nil
	}
	return new(*sum + *price*float64(times))
}
