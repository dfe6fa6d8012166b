package report

import (
	"condenser/condense"
	"condenser/session/archive"
	"condenser/session/budget"
)

// Stats is the telemetry of some tasks. It is worked out from their files, and goes nowhere.
type Stats struct {
	Tasks         int                     `json:"tasks"`
	Bytes         int64                   `json:"bytes"`
	Condensations int                     `json:"condensations"`
	ByTrigger     map[archive.Trigger]int `json:"byTrigger"`
	ByCause       map[archive.Cause]int   `json:"byCause"`
	ByMethod      map[archive.Method]int  `json:"byMethod"`
	// Undone counts the condensations that were taken back. Only their cost is in the other figures.
	Undone       int `json:"undone"`
	TokensBefore int `json:"tokensBefore"`
	TokensAfter  int `json:"tokensAfter"`
	// Waited is milliseconds.
	Waited              int64         `json:"waited"`
	Cost                archive.Calls `json:"cost"`
	CacheRebuildDollars *float64      `json:"cacheRebuildDollars"`
	Net                 Net           `json:"net"`
	// SavedTokens and SavedDollars are the Net before what summaries and cache rebuilds cost.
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

// NoStats is those of no task.
func NoStats() Stats {
	s := Stats{
		ByTrigger: map[archive.Trigger]int{}, ByCause: map[archive.Cause]int{}, ByMethod: map[archive.Method]int{},
		Cost: archive.Calls{Dollars: new(0.0)}, CacheRebuildDollars: new(0.0), SavedDollars: new(0.0), WouldHaveSavedDollars: new(0.0),
	}
	s.Net.settle()
	return s
}

// Add counts a task in.
func (s *Stats) Add(t Task) error {
	meter := t.Meter()
	s.Tasks++
	s.Bytes += t.Bytes()
	s.Cost = s.Cost.Plus(t.Spent())
	s.Failures += t.Job().Failures
	s.Overflows += meter.Overflows
	s.OverflowsRecovered += meter.Recovered
	condensations, saved := t.Budget.WouldHaveSaved(t.Spent())
	s.WouldHaveCondensed += condensations
	s.WouldHaveSavedDollars = archive.PlusTimes(s.WouldHaveSavedDollars, saved, 1)
	rebuilds := new(0.0)
	undone, replaced := map[string]bool{}, map[string]bool{}
	for _, c := range condensationsOn(t.Snapshot) {
		undone[c.Handle], replaced[c.Replaces] = c.Undone, true
	}
	for _, made := range t.Condensations() {
		if made.Method == archive.MethodHandover {
			continue
		}
		s.Waited += made.Waited
		rebuilds = archive.PlusTimes(rebuilds, made.Cost.CacheRebuildDollars, 1)
		if replaced[made.Handle] {
			continue
		} else if undone[made.Handle] {
			s.Undone++
			continue
		}
		s.Condensations++
		s.ByCause[Describe(t.ID(), &made).Cause]++
		s.ByTrigger[made.Trigger]++
		s.ByMethod[made.Method]++
		s.TokensBefore += made.TokensBefore
		s.TokensAfter += made.TokensAfter
	}
	s.addNet(t, rebuilds)
	if t.Active() == nil {
		return nil
	}
	return s.addRereads(t)
}

func (s *Stats) addNet(t Task, rebuilds *float64) {
	s.Net.add(t)
	s.CacheRebuildDollars = archive.PlusTimes(s.CacheRebuildDollars, rebuilds, 1)
	if budget.IsUnrecorded(t.Snapshot) {
		s.SavedDollars = nil
		return
	}
	tokens, dollars := t.Budget.Net(archive.Calls{Dollars: new(0.0)})
	s.SavedTokens += tokens
	s.SavedDollars = archive.PlusTimes(s.SavedDollars, archive.PlusTimes(dollars, rebuilds, 1), 1)
}

// addRereads counts the files read again after each condensation in force.
func (s *Stats) addRereads(t Task) error {
	history, err := t.Entries(t.Branch())
	if err != nil {
		return err
	}
	end := len(history)
	for _, made := range t.InForce() {
		start := min(made.Length, end)
		s.Rereads += condense.Rereads(history, made.Cut, start, end)
		end = start
	}
	return nil
}
