package condense

import (
	"cmp"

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
	p.setAside()
	shares, err := p.share(want)
	if err != nil && isWithinBudget {
		return Layer{}, ErrNothingToGain
	}
	if err != nil {
		return Layer{}, err
	}
	layer := p.write(shares)
	size := p.size(layer)
	// A new context costs the prompt cache, so a small gain is taken only where it is needed.
	gainsLittle := size > request.Current*9/10
	mayStay := isWithinBudget || (size > request.Budget && request.Current <= request.Limit)
	if size >= request.Current || (gainsLittle && mayStay) {
		return Layer{}, ErrNothingToGain
	}
	return layer, nil
}

func (p *planner) scope(kept tail) ledger.Scope {
	trimmed := map[int]bool{}
	for at := range kept.trims {
		trimmed[at] = true
	}
	return ledger.Scope{
		Cut: kept.cut, Trimmed: trimmed, Unseen: p.cutUnseen(kept), Pins: p.pins(kept.cut), Pinned: p.pinned,
		Focus: p.Focus, RecallHint: p.RecallHint, Narrative: p.Narrative.Text(), NarrativeCovers: p.Narrative.Covers(),
	}
}

// least is the size of the least condensed message for a cut, should it have to warn of what arrived last.
func (p *planner) least(cut int) int {
	scope := p.scope(tail{cut: cut})
	scope.Unseen = p.cutUnseen(tail{cut: len(p.History)})
	return p.record.Least(scope) + envelope
}

// core is the size of a condensed message that holds all that the recent messages yield to, or else the limit.
func (p *planner) core(cut, limit int) int {
	return p.record.Core(p.scope(tail{cut: cut}), ledger.Allowance{Room: limit - envelope, Names: p.namesRoom()}) + envelope
}

func (p *planner) namesRoom() int { return p.Budget / 4 }

// write spends what the tail leaves on the condensed message.
func (p *planner) write(s shares) Layer {
	present := names.Set{}
	removed := -s.kept.size
	for at := p.start; at < len(p.History); at++ {
		removed += p.History[at].Tokens()
		if at >= s.kept.cut {
			addNames(present, cmp.Or(s.kept.trims[at], p.History[at].Message))
		}
	}
	for _, i := range p.cargo.instructions {
		present.Add(i.worded)
	}
	room := s.limit + p.unspent(s.kept.cut) - s.kept.size
	if room > removed/2 {
		// A ledger near the size of what it stands for gains nothing.
		room = min(room, max(removed/2, p.core(s.kept.cut, room)+1))
	}
	allowed := ledger.Allowance{Room: room - envelope, Firm: s.firm - envelope, Names: p.namesRoom(), Kept: present}
	text, narrative := p.record.Write(p.scope(s.kept), allowed)
	return p.layer(s.kept, text, narrative)
}

// addNames notes the names that a model reads in a message. Providers may drop its reasoning.
func addNames(set names.Set, message *chat.Message) {
	for _, part := range message.Parts {
		if part.Kind != chat.Reasoning {
			set.Add(part.Text)
		}
	}
}
