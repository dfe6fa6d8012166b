package spending

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"condenser/internal/agent"
	"condenser/internal/agent/logs"
	"condenser/internal/agent/profile"
	"condenser/internal/llm"
	"condenser/session/budget"
)

// The modes of an estimate.
const (
	defaultMode = "default"
	economyMode = "economy"
)

// estimate sets each mode against the same simulation of the agent alone, so that the simulation's own error is no saving.
func estimate(conversations []*conversation, total Spend) []Estimate {
	if total.Dollars == 0 || !slices.ContainsFunc(conversations, func(c *conversation) bool { return len(c.Calls) > 0 }) {
		return []Estimate{}
	}
	estimates := []Estimate{{Mode: defaultMode, Label: "With Condenser"}, {Mode: economyMode, Label: "With Condenser's economy"}}
	prices := priceList{}
	for _, c := range conversations {
		if c.usedCondenser() {
			continue
		}
		alone := c.simulate(budget.AgentAlone, prices)
		for at, policy := range []budget.Policy{budget.ByDefault, budget.WithEconomy} {
			with, e := c.simulate(policy, prices), &estimates[at]
			saved := alone.dollars - with.dollars
			if saved > 0 {
				// Where the real input cost less than the simulated, there was less to save.
				saved *= min(1, alone.recorded/alone.dollars)
			}
			e.SavedDollars += saved
			e.SummaryDollars += with.summaries
			e.Condensations += with.compactions
		}
	}
	for at := range estimates {
		e := &estimates[at]
		e.Dollars = total.Dollars - e.SavedDollars
		e.Change = e.change(total.Dollars)
	}
	return estimates
}

func (c *conversation) usedCondenser() bool {
	return slices.ContainsFunc(c.Compactions, func(made *logs.Compaction) bool { return made.ByCondenser })
}

// outcome is that of the calls that are no copies. recorded is what their input really cost.
type outcome struct {
	dollars, summaries, recorded float64
	compactions                  int
}

func (c *conversation) simulate(policy budget.Policy, list priceList) (o outcome) {
	var simulation *budget.Simulation
	simulations, earlyUnder := map[string]*budget.Simulation{}, map[string]int{}
	for s := range c.steps {
		if simulations[s.Model] == nil {
			window, limit := c.limits(s.Model)
			simulations[s.Model], earlyUnder[s.Model] = budget.NewSimulation(policy, s.Model, window, limit), early(cmp.Or(limit, window))
		}
		if simulation != nil {
			simulations[s.Model].Course = simulation.Course
		}
		simulation = simulations[s.Model]
		prices, dollars, summaries := list.of(s.Model), simulation.Dollars, simulation.SummaryDollars
		next := budget.Step{Grown: s.grown, Fixed: s.fixed, Cold: s.hasExpired, HumanTurn: s.AfterHuman, Compacted: s.AfterCompaction, Prices: s.asPaid(prices)}
		if s.AfterCompaction && s.before < earlyUnder[s.Model] {
			// The user would have asked for it with Condenser too, so it shrinks every context, as a rewind does.
			next.Grown, next.Compacted = s.Context-s.before, false
		}
		compacted := simulation.Add(next)
		if prices != nil && s.Call == c.Calls[len(c.Calls)-1] {
			simulation.End(*prices)
		}
		if s.IsCopy || prices == nil {
			continue
		}
		input := s.Usage
		input.Output = 0
		o.recorded += prices.At(s.Context).Dollars(input)
		o.dollars += simulation.Dollars - dollars
		o.summaries += simulation.SummaryDollars - summaries
		if compacted {
			o.compactions++
		}
	}
	return o
}

func (s step) asPaid(prices *llm.Prices) *llm.Prices {
	if prices != nil && s.usesHour {
		prices = new(prices.ForAnHour())
	}
	if prices != nil && s.Fast {
		prices = new(prices.InFastMode())
	}
	return prices
}

// early is the size under which a compaction is taken to be the user's wish, and not the work of the agent's limit.
func early(limit int) int { return limit * 3 / 4 }

// limits are a model's window, and the size at which the agent compacts by itself or 0. What the log shows outranks what is on record.
func (c *conversation) limits(model string) (window, agentLimit int) {
	peak, compactedAt := 0, 0
	for _, call := range c.Calls {
		if call.Model == model {
			peak = max(peak, call.Context)
		}
	}
	for _, made := range c.Compactions {
		compactedAt = max(compactedAt, made.Before)
	}
	known := llm.Nearest(model)
	settings := profile.Settings{Window: c.bill.Window}
	if peak > cmp.Or(settings.Window, known.Window) {
		settings.Window = max(profile.ClaudeLongWindow, 2*peak)
	}
	window = cmp.Or(settings.Window, known.Window)
	agentLimit = agent.LimitOf(c.bill.Agent, settings.ForAllModels, agent.Request{Model: model, Window: known.Window, MaxInput: known.MaxInput}).Tokens
	switch {
	case compactedAt >= max(peak*9/10, early(cmp.Or(agentLimit, window)), 1):
		return window, max(compactedAt, peak)
	case peak >= agentLimit:
		return window, 0
	}
	return window, agentLimit
}

func (e Estimate) change(total float64) string {
	size := math.Abs(e.SavedDollars)
	amount := fmt.Sprintf("%s (%s)", Dollars(size), Percent(100*size/total))
	switch {
	case size < total/100:
		return "much the same"
	case e.SavedDollars < 0:
		return "a loss of " + amount
	}
	return "a saving of " + amount
}
