package condense

import (
	"condenser/condense/ledger"
	"condenser/condense/names"
	"condenser/internal/chat"
)

const (
	// envelope is what a message costs beyond its text.
	envelope = 4
	// usefulResult is how far output is shrunk to keep its exchange in the tail, before folding it is better.
	usefulResult = 250
)

// Condense folds the older messages into a condensed message, and brings the context within the request's Budget.
func Condense(request Request) (Layer, error) {
	p := newPlanner(request)
	want := p.cutAtOrBefore(len(p.History) - max(1, p.PreserveRecent))
	if p.start == len(p.History) || p.Current <= p.Budget && want <= max(p.start, p.Previous.Cut) {
		return Layer{}, ErrNothingToGain
	}
	c := condenser{p, ledger.Read(ledgerMessages(p.History), p.start)}
	kept, limit, err := c.chooseTail(want)
	if err != nil {
		if p.Current <= p.Budget {
			err = ErrNothingToGain
		}
		return Layer{}, err
	}
	layer := c.write(kept, limit)
	if size := p.size(layer); size >= p.Current || p.Current <= p.Budget && size > p.Current*9/10 {
		return Layer{}, ErrNothingToGain
	}
	return layer, nil
}

type condenser struct {
	*planner
	record *ledger.Record
}

func (c condenser) scope(kept tail) ledger.Scope {
	trimmed := map[int]bool{}
	for at := range kept.trims {
		trimmed[at] = true
	}
	return ledger.Scope{
		Cut: kept.cut, Trimmed: trimmed, Pins: c.pins(kept.cut), Pinned: c.pinned, Focus: c.Focus, RecallTask: c.RecallTask,
		Narrative: c.Narrative, NarrativeCovers: c.NarrativeCovers, NarrativeRoom: NarrativeRoom(c.Budget),
	}
}

// needs measures the condensed message for a cut, envelope included.
func (c condenser) needs(cut, limit int) ledger.Needs {
	needs := c.record.Needs(c.scope(tail{cut: cut}), limit-envelope)
	needs.Least += envelope
	needs.Core += envelope
	return needs
}

// ledgerShare is the part of a budget that the condensed message is worth, once the recent messages don't all fit.
// A small budget holds few messages, and the same tokens say more as a ledger.
func ledgerShare(budget int) int {
	const firstTokens = 2500
	return min(budget*2/5+firstTokens, budget*7/8)
}

// chooseTail decides what stays beside the condensed message, and how large both may be together.
func (c condenser) chooseTail(want int) (kept tail, limit int, err error) {
	limit = c.Budget
	needs := c.needs(c.lastCut(), limit)
	if len(c.Pins) > 0 && needs.Least > limit*3/4 {
		limit = min(c.Ceiling, needs.Least+limit/2)
		needs = c.needs(c.lastCut(), limit)
	}
	if kept, ok := c.wordForWord(want, limit); ok {
		return kept, limit, nil
	}
	if c.Narrative != "" {
		want = min(want, c.cutAtOrBefore(c.NarrativeCovers))
	}
	spare := limit - needs.Core - needs.Narrative
	room := min(limit-ledgerShare(limit), spare)
	if kept, ok := c.lastExchange(needs, room, limit); ok {
		within := nothing
		if c.CompressTools {
			within = output
		}
		return c.extend(kept, want, within, usefulResult, min(room, limit-needs.Least)), limit, nil
	}
	if kept, limit, ok := c.oversized(needs, limit); ok {
		return kept, limit, nil
	}
	return c.foldAll(limit)
}

// wordForWord keeps the recent messages if they fit beside the ledger's core and the narrative,
// and the ones that a model's narrative does not cover, while they fit beside the ledger's share.
func (c condenser) wordForWord(want, limit int) (tail, bool) {
	if c.estimate(want, len(c.History), nothing, 0) > limit {
		return tail{}, false
	}
	needs := c.needs(want, limit)
	kept := c.measure(want, nil)
	if kept.size > limit-needs.Core-needs.Narrative {
		return tail{}, false
	}
	if c.Narrative != "" {
		kept = c.extend(kept, c.cutAtOrBefore(c.NarrativeCovers), nothing, 0, limit-max(needs.Core+needs.Narrative, limit/3))
	}
	return kept, true
}

// lastExchange fits the last exchange without cutting the human's words. The agent may not have seen it yet,
// so it stays whole at some cost to the ledger, and is shrunk rather than folded.
func (c condenser) lastExchange(needs ledger.Needs, room, limit int) (tail, bool) {
	most := limit - min(needs.Core, needs.Least+limit/4)
	if kept, ok := c.squeeze(nothing, min(max(room, limit/2), limit-needs.Core-needs.Narrative)); ok {
		return kept, true
	}
	if !c.CompressTools {
		return c.squeeze(nothing, most)
	}
	// Even the ledger's core leaves it this much, in any but the smallest budgets.
	const smallestBudget = 600
	room = max(room, (limit-smallestBudget)/6)
	rooms := []int{room, min(limit/4, limit-needs.Core), limit - needs.Core}
	if c.awaitsResult() || c.holdsUncuttable() {
		rooms = append(rooms, limit/2, most)
	}
	for _, room := range rooms {
		if kept, ok := c.squeeze(agent, min(room, most)); ok {
			return kept, true
		}
	}
	return tail{}, false
}

// oversized keeps a last exchange that is too large for the budget: under the ceiling if it should not be cut,
// else cut down with no regard for who wrote it. It returns the new limit.
func (c condenser) oversized(needs ledger.Needs, limit int) (tail, int, bool) {
	if !c.CompressTools || c.holdsUncuttable() {
		furthest := nothing
		if c.CompressTools {
			furthest = agent
		}
		core := min(needs.Core, needs.Least+limit/4)
		least := c.estimate(c.lastCut(), len(c.History), furthest, usefulResult)
		if kept, ok := c.squeeze(furthest, min(least+limit/4, c.Ceiling-core)); ok {
			return kept, min(c.Ceiling, kept.size+max(core, limit/2)), true
		}
	}
	if c.awaitsResult() || c.holdsUncuttable() {
		for _, room := range []int{limit / 2, limit} {
			if kept, ok := c.squeeze(everything, min(room, limit-needs.Least)); ok {
				return kept, limit, true
			}
		}
	}
	return tail{}, 0, false
}

// holdsUncuttable reports whether the last exchange holds a pin, or words of the human.
func (c condenser) holdsUncuttable() bool {
	for at := c.lastCut(); at < len(c.History); at++ {
		if c.pinned[at] || c.History[at].Author() == chat.Human {
			return true
		}
	}
	return false
}

// awaitsResult reports whether the last exchange has a call that is still running.
func (c condenser) awaitsResult() bool {
	due := map[string]bool{}
	for _, entry := range c.History[c.lastCut():] {
		for _, part := range entry.Parts {
			switch part.Kind {
			case chat.Call:
				due[part.ID] = true
			case chat.Result:
				delete(due, part.ID)
			}
		}
	}
	return len(due) > 0
}

// foldAll keeps no message at all.
func (c condenser) foldAll(limit int) (tail, int, error) {
	least := c.needs(len(c.History), limit).Least
	if least > c.Ceiling {
		return tail{}, 0, c.tooSmall(least)
	}
	if least > limit {
		limit = min(c.Ceiling, least+c.Budget/2)
	}
	return tail{cut: len(c.History)}, limit, nil
}

// write spends what the tail leaves on the condensed message.
func (c condenser) write(kept tail, limit int) Layer {
	scope := c.scope(kept)
	present := names.Set{}
	removed := -kept.size
	for at := c.start; at < len(c.History); at++ {
		removed += c.History[at].Tokens()
		if at < kept.cut {
			continue
		}
		message := c.History[at].Message
		if trim := kept.trims[at]; trim != nil {
			message = trim
		}
		addNames(present, message)
	}
	room := limit - kept.size - envelope
	if room > removed/2 {
		// A ledger near the size of what it stands for gains nothing.
		needs := c.record.Needs(scope, room)
		room = min(room, max(removed/2, needs.Core+1))
	}
	text, narrative := c.record.Write(scope, ledger.Allowance{Room: room, Names: c.Budget / 4, Kept: present})
	return c.layer(kept, text, narrative)
}

// addNames notes the names that a model reads in a message. Providers may drop its reasoning.
func addNames(set names.Set, message *chat.Message) {
	for _, part := range message.Parts {
		if part.Kind != chat.Reasoning {
			set.Add(part.Text)
		}
	}
}
