package condense

import "condenser/internal/chat"

const (
	// usefulResult is how far output is shrunk to keep its exchange in the tail, before folding it is better.
	usefulResult = 250
	// leastResult is how far it is shrunk before an exchange that can't be folded goes past the budget.
	leastResult = 64
	// leastRecord is what the ledger keeps beside the largest arrival, for the request that it answers.
	leastRecord = 200
)

// shares is how a budget is divided between the kept messages and the condensed message.
type shares struct {
	kept tail
	// limit is the size of both together, and leastForLedger what the condensed message is sure to get.
	// Neither that nor what it leaves the tail falls as the budget grows, so more room never keeps less.
	limit, leastForLedger int
}

// A claim is what the condensed message needs when only the last exchange is kept: its least size and that of its core, within the limit for both.
type claim struct{ limit, least, core int }

// free is the room beyond the least message.
func (k claim) free() int { return k.limit - k.least }

// upTo is the size of the core, but at most more tokens above the least message.
func (k claim) upTo(more int) int { return max(k.least, min(k.core, k.least+more)) }

// share decides what stays beside the condensed message. want is the cut that keeps the recent messages.
func (p *planner) share(want int) (shares, error) {
	k := claim{limit: p.Budget, least: p.least(p.lastCut())}
	if len(p.Pins) > 0 {
		k.limit = min(p.Ceiling, max(k.limit, k.least+k.limit/4))
	}
	if s, ok := p.wordForWord(want, k.limit); ok {
		return s, nil
	}
	k.core = p.core(p.lastCut(), k.limit)
	if p.Narrative.Covers() > 0 {
		want = min(want, p.cutAtOrBefore(p.Narrative.Covers()))
	}
	room := p.tailRoom(want, k)
	if kept, ok := p.squeezeSeen(p.reach(agent), room); ok {
		return p.extended(kept, want, room, k), nil
	}
	if s, ok := p.keepArrivalsWhole(k); ok {
		return s, nil
	}
	if kept, ok := p.shrinkLast(room, k); ok {
		return p.extended(kept, want, room, k), nil
	}
	if s, ok := p.keepOversized(k); ok {
		return s, nil
	}
	return p.foldAll(k.limit)
}

// tailRoom is what the ledger's core leaves the tail. However large that is, the last exchange gets up to an eighth,
// what the model is about to see for the first time up to a half, and the recent messages an eighth of all but a small budget.
func (p *planner) tailRoom(want int, k claim) int {
	const smallBudget = 4000
	forLast := k.free() / 8
	if p.isUnseen {
		arrived := chat.Tokens(messagesOf(p.History[p.fresh:]))
		forLast = max(forLast, min(arrived+usefulResult, k.free()/2))
	}
	forLast = min(forLast, p.measure(p.lastCut(), nil).size)
	forRecent := min((k.free()-smallBudget)/8, p.measure(want, nil).size)
	return max(k.limit-k.core, forLast, forRecent)
}

// reach is how far the settings allow shrinking to go.
func (p *planner) reach(furthest reach) reach {
	if p.CompressTools {
		return furthest
	}
	return nothing
}

// wordForWord keeps the recent messages if they fit beside the ledger's core,
// and the ones that a model's narrative does not cover, while they leave the ledger a third.
func (p *planner) wordForWord(want, limit int) (shares, bool) {
	room := limit + p.unspent(want)
	if p.estimate(want, len(p.History), nothing, 0) > room {
		return shares{}, false
	}
	kept, core := p.measure(want, nil), p.core(want, room)
	if kept.size+core > room {
		return shares{}, false
	}
	if p.Narrative.Covers() > 0 {
		kept = p.extend(kept, p.cutAtOrBefore(p.Narrative.Covers()), nothing, 0, limit-max(core, limit/3))
	}
	return shares{kept, limit, room - kept.size}, true
}

// extended fills the tail's room with more of the recent messages.
func (p *planner) extended(last tail, want, room int, k claim) shares {
	return shares{p.extend(last, want, p.reach(output), usefulResult, room), k.limit, k.limit - room}
}

// keepArrivalsWhole goes past the budget, up to the provider's limit, so that the model sees what has just arrived whole.
func (p *planner) keepArrivalsWhole(k claim) (shares, bool) {
	if !p.isUnseen {
		return shares{}, false
	}
	least := p.leastWhole(p.reach(agent))
	kept, ok := p.squeezeSeen(p.reach(agent), min(least+k.limit/4, p.Limit-k.upTo(leastRecord)))
	return beside(kept, k.upTo(k.free()/2), k.limit, p.Limit), ok
}

// beside leaves the ledger due tokens beside a tail. The limit rises for that, up to the ceiling.
func beside(kept tail, due, limit, ceiling int) shares {
	limit = min(ceiling, max(limit, kept.size+due))
	return shares{kept, limit, limit - kept.size}
}

// shrinkLast fits the last exchange into the budget without cutting the human's words.
func (p *planner) shrinkLast(room int, k claim) (tail, bool) {
	rooms := []int{room, k.free() / 4}
	if p.mustStay() || !p.CompressTools {
		rooms = append(rooms, k.free()/2, k.limit-k.upTo(k.limit/4))
	}
	for _, room := range rooms {
		if kept, ok := p.squeeze(p.reach(agent), room); ok {
			return kept, true
		}
	}
	return tail{}, false
}

// keepOversized keeps a last exchange that is too large for the budget: under the ceiling if it should not be cut,
// else cut down with no regard for who wrote it.
func (p *planner) keepOversized(k claim) (shares, bool) {
	due, from, to := k.upTo(k.limit/4), p.lastCut(), len(p.History)
	if !p.CompressTools || p.holdsUncuttable() || p.isProgram() {
		least := p.estimate(from, to, p.reach(agent), leastResult)
		if kept, ok := p.squeeze(p.reach(agent), min(least+k.limit/4, p.Ceiling-due)); ok {
			return beside(kept, max(due, k.limit/2), k.limit, p.Ceiling), true
		}
	}
	if !p.mustStay() && !p.isUnseen {
		return shares{}, false
	}
	rooms := []int{k.free() / 2, k.free()}
	if p.isUnseen {
		rooms = append(rooms, min(p.estimate(from, to, everything, leastResult)+k.limit/4, p.Limit-due))
	}
	for _, room := range rooms {
		kept, ok := p.squeeze(everything, room)
		switch {
		case ok && kept.size <= k.free():
			return shares{kept, k.limit, k.limit - kept.size}, true
		case ok:
			return beside(kept, due, k.limit, p.Limit), true
		}
	}
	return shares{}, false
}

// foldAll keeps no message at all.
func (p *planner) foldAll(limit int) (shares, error) {
	all := len(p.History)
	least := p.least(all) - p.unspent(all)
	if least > p.Ceiling {
		return shares{}, p.tooSmall(least)
	}
	if least > limit {
		limit = min(p.Ceiling, least+p.Budget/2)
	}
	return shares{tail{cut: all}, limit, limit}, nil
}

// NarrativeRoom is how many tokens of a budget the chapters may take together, and how many the page on where things stand.
// The chapters get what goes before them leaves: the human's turns, whose sizes are given, the last exchange, and the first lines of the lists.
func NarrativeRoom(budget int, humanTurns []int) (chapters, now int) {
	const usualPage, ofATurn, ofAllTurns, lastExchangeAndLists = 700, 200, 1400, 800
	now = min(budget/10, usualPage)
	human := 0
	for _, size := range humanTurns {
		human += min(size, ofATurn)
	}
	left := budget - now - min(human, ofAllTurns) - lastExchangeAndLists
	return min(max(left, budget*2/5), budget*2/3), now
}
