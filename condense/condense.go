package condense

import (
	"condenser/condense/ledger"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// envelope is what a message costs beyond its text.
const envelope = 4

// Condense folds the older messages into a condensed message, and brings the context within the request's Budget.
func Condense(request Request) (Layer, error) {
	p := newPlanner(request)
	want := p.cutAtOrBefore(len(p.History) - max(1, p.PreserveRecent))
	isWithinBudget := request.Current <= request.Budget
	foldsNothing := want <= max(p.start, p.Previous.Cut)
	if p.start == len(p.History) || (isWithinBudget && foldsNothing) {
		return Layer{}, ErrNothingToGain
	}
	c := condenser{p, p.record()}
	p.setAside(c.record, c.least(c.lastCut()))
	shares, err := c.share(want)
	if err != nil && isWithinBudget {
		return Layer{}, ErrNothingToGain
	}
	if err != nil {
		return Layer{}, err
	}
	layer := c.write(shares)
	size := p.size(layer)
	// A new context costs the prompt cache, so a small gain is taken only where it is needed.
	gainsLittle := size > request.Current*9/10
	mayStay := isWithinBudget || (size > request.Budget && request.Current <= request.Limit)
	if size >= request.Current || (gainsLittle && mayStay) {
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
		Cut: kept.cut, Trimmed: trimmed, Unseen: c.cutUnseen(kept), Pins: c.pins(kept.cut), Pinned: c.pinned,
		Focus: c.Focus, RecallHint: c.RecallHint, Narrative: c.Narrative, NarrativeCovers: c.NarrativeCovers,
	}
}

// least is the size of the least condensed message for a cut, should it have to warn of what arrived last.
func (c condenser) least(cut int) int {
	scope := c.scope(tail{cut: cut})
	scope.Unseen = c.cutUnseen(tail{cut: len(c.History)})
	return c.record.Least(scope) + envelope
}

// core is the size of a condensed message that holds all that the recent messages yield to, or else the limit.
func (c condenser) core(cut, limit int) int {
	return c.record.Core(c.scope(tail{cut: cut}), ledger.Allowance{Room: limit - envelope, Names: c.namesRoom()}) + envelope
}

func (c condenser) namesRoom() int { return c.Budget / 4 }

// write spends what the tail leaves on the condensed message.
func (c condenser) write(s shares) Layer {
	present := names.Set{}
	removed := -s.kept.size
	for at := c.start; at < len(c.History); at++ {
		removed += c.History[at].Tokens()
		if at < s.kept.cut {
			continue
		}
		message := c.History[at].Message
		if trim := s.kept.trims[at]; trim != nil {
			message = trim
		}
		addNames(present, message)
	}
	for _, i := range c.cargo.instructions {
		present.Add(i.worded)
	}
	room := s.limit + c.unspent(s.kept.cut) - s.kept.size
	if room > removed/2 {
		// A ledger near the size of what it stands for gains nothing.
		room = min(room, max(removed/2, c.core(s.kept.cut, room)+1))
	}
	allowed := ledger.Allowance{Room: room - envelope, Firm: s.firm - envelope, Names: c.namesRoom(), Kept: present}
	text, narrative := c.record.Write(c.scope(s.kept), allowed)
	return c.layer(s.kept, text, narrative)
}

// addNames notes the names that a model reads in a message. Providers may drop its reasoning.
func addNames(set names.Set, message *chat.Message) {
	for _, part := range message.Parts {
		if part.Kind != chat.Reasoning {
			set.Add(part.Text)
		}
	}
}
