package spending

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"condenser/internal/agent/logs"
	"condenser/internal/llm"
)

func (s *Spend) add(call *logs.Call, prices *llm.Prices) {
	s.Calls += call.Count
	s.InputTokens += call.Input
	s.CacheReadTokens += call.CacheRead
	s.CacheWriteTokens += call.CacheWrite
	s.OutputTokens += call.Output
	if prices != nil {
		s.Dollars += prices.Dollars(call.Usage)
	} else {
		s.UnpricedCalls += call.Count
		s.UnpricedTokens += call.Input + call.Output
	}
}

func dearestFirst(a, b Spend) int {
	return cmp.Or(cmp.Compare(b.Dollars, a.Dollars), cmp.Compare(b.UnpricedTokens, a.UnpricedTokens))
}

// spends holds one for each week, or for each model.
type spends map[string]*Spend

func (s spends) of(key string) *Spend {
	if s[key] == nil {
		s[key] = &Spend{}
	}
	return s[key]
}

func (s spends) asWeeks() []Week {
	weeks := []Week{}
	for _, start := range slices.Sorted(maps.Keys(s)) {
		weeks = append(weeks, Week{start, *s[start]})
	}
	return weeks
}

func weekOf(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	year, month, day := at.Local().Date()
	sinceMonday := (int(at.Local().Weekday()) + 6) % 7
	return time.Date(year, month, day-sinceMonday, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// tally adds up the calls, each at its own model's price and tier.
func (r *Report) tally(bills []*logs.Bill, conversations []*conversation, projects map[*logs.Bill]*Project) {
	prices, weeks, models, weeksOf := priceList{}, spends{}, spends{}, map[*Project]spends{}
	r.Parts = newParts()
	add := func(project *Project, s step) {
		if s.IsCopy {
			return
		}
		var flat *llm.Prices
		if listed := prices.of(s.Model); listed != nil {
			flat = new(listed.At(s.Context))
		}
		if weeksOf[project] == nil {
			weeksOf[project] = spends{}
		}
		week := weekOf(s.At)
		for _, spend := range []*Spend{&r.Total, &project.Spend, weeks.of(week), weeksOf[project].of(week), models.of(modelName(s.Model))} {
			spend.add(s.Call, flat)
		}
		s.split(r.Parts, *cmp.Or(flat, &llm.Prices{}))
		r.noteTime(s.At)
	}
	for _, c := range conversations {
		for s := range c.steps {
			add(projects[c.bill], s)
		}
	}
	for _, bill := range bills {
		for _, call := range bill.Asides {
			// Nothing shows what such a prompt held, but that the cache had seen a part of it.
			add(projects[bill], step{Call: call, old: call.CacheRead})
		}
	}

	r.Weeks, r.Projects, r.Models = weeks.asWeeks(), []Project{}, []Model{}
	for project, own := range weeksOf {
		project.Weeks = own.asWeeks()
		r.Projects = append(r.Projects, *project)
	}
	for id, spend := range models {
		r.Models = append(r.Models, Model{id, *spend})
	}
	slices.SortFunc(r.Projects, func(a, b Project) int { return cmp.Or(dearestFirst(a.Spend, b.Spend), cmp.Compare(a.Name, b.Name)) })
	slices.SortFunc(r.Models, func(a, b Model) int { return cmp.Or(dearestFirst(a.Spend, b.Spend), cmp.Compare(a.ID, b.ID)) })
}

func (r *Report) noteTime(at time.Time) {
	if !at.IsZero() && (r.From.IsZero() || at.Before(r.From)) {
		r.From = at
	}
	if at.After(r.To) {
		r.To = at
	}
}
