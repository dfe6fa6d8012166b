package condense

import (
	"condenser/condense/ledger"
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
	return ledger.Scope{
		Cut: kept.cut, Trimmed: kept.trims, Unseen: p.cutUnseen(kept), Pins: p.pins(kept.cut), Pinned: p.pinned,
		Focus: p.Focus, RecallHint: p.RecallHint, Narrative: p.Narrative, Dropped: p.Dropped,
	}
}

// least is the size of the shortest condensed message for a cut, with room for a warning that the newest messages were cut.
func (p *planner) least(cut int) int {
	scope := p.scope(tail{cut: cut})
	scope.Unseen = p.cutUnseen(tail{cut: len(p.History)})
	return p.record.Least(scope) + envelope
}

// core is the size of a condensed message with everything that outranks the recent messages, or the limit if that is less.
func (p *planner) core(cut, limit int) int {
	return p.record.Core(p.scope(tail{cut: cut}), limit-envelope) + envelope
}

// write writes the condensed message. It uses only room that it would also have at any larger budget.
func (p *planner) write(s shares) Layer {
	removed := chat.Tokens(messagesOf(p.History[p.start:])) - s.kept.size
	room := min(s.leastForLedger, s.limit+p.unspent(s.kept.cut)-s.kept.size)
	if room > removed/2 {
		// A ledger near the size of what it stands for gains nothing.
		room = min(room, max(removed/2, p.core(s.kept.cut, room)+1))
	}
	text, narrative := p.record.Write(p.scope(s.kept), room-envelope)
	return p.layer(s.kept, text, narrative)
}
