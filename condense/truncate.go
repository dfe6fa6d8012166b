package condense

import (
	"condenser/condense/ledger"
	"condenser/internal/tokens"
)

// Truncate leaves out the oldest whole exchanges to come within the request's Budget, with a notice in their place.
// The last exchange stays whole up to the Ceiling or the Limit, and is shrunk beyond it.
func Truncate(request Request) (Layer, error) {
	p := newPlanner(request)
	if p.Current <= p.Budget || p.start == len(p.History) {
		return Layer{}, ErrNothingToGain
	}
	p.setAside()
	layer := p.truncate()
	switch size := p.size(layer); {
	case size > p.Limit+p.carry.aside:
		return Layer{}, p.tooSmall(size)
	case size >= p.Current:
		return Layer{}, ErrNothingToGain
	}
	return layer, nil
}

// truncate tries each way of keeping messages, with ever shorter notices.
func (p *planner) truncate() Layer {
	bare := truncator{planner: p}
	usual := truncator{planner: p, requestRoom: p.Budget / 8, hint: p.RecallHint}
	full := usual
	if earlier := ledger.Earlier(p.Previous.Text); tokens.Count(earlier) <= p.Budget/2 {
		full.earlier = earlier
	}
	for _, keep := range []func(truncator) (Layer, bool){truncator.whole, truncator.shrunk, truncator.none} {
		for _, t := range []truncator{full, usual, bare} {
			if layer, ok := keep(t); ok {
				return layer
			}
		}
	}
	layer, _ := bare.none()
	return layer
}

// A truncator truncates with one length of notice. That may hold the earlier record, a recall hint and the live request.
type truncator struct {
	*planner
	earlier, hint string
	requestRoom   int
}

func (t truncator) text(cut int, unseen string) string {
	return t.record.Notice(ledger.Scope{Cut: cut, Pins: t.pins(cut), Unseen: unseen, RecallHint: t.hint}, t.earlier, t.requestRoom)
}

func (t truncator) layerOver(kept tail) Layer {
	narrative := ""
	if t.earlier != "" {
		narrative = t.Previous.Narrative
	}
	return t.layer(kept, t.text(kept.cut, t.cutUnseen(kept)), narrative)
}

// firstMessageCost is what a tail without a notice may need for a first user message.
const firstMessageCost = 16

// noticeCost is the notice's size at the last cut, where it is longest but for a few tokens of its handles.
func (t truncator) noticeCost(unseen string) int {
	return max(tokens.Count(t.text(t.lastCut(), unseen))+envelope, firstMessageCost)
}

// fits reports whether a layer is within the budget, beside what was set aside.
func (t truncator) fits(layer Layer) bool { return t.size(layer) <= t.Budget+t.carry.aside }

// whole keeps as many exchanges as the budget holds, and the last one if the ceiling holds it.
func (t truncator) whole() (Layer, bool) {
	cost, last := t.noticeCost(""), t.measure(t.lastCut(), nil)
	if last.cut == len(t.History) || last.size+cost > t.Limit {
		return Layer{}, false
	}
	for room := t.Budget - cost; ; room -= firstMessageCost {
		kept := t.extend(last, t.cuts[0], nothing, 0, room)
		if layer := t.layerOver(kept); kept.cut == last.cut || t.fits(layer) {
			return layer, true
		}
	}
}

// shrunk keeps the last exchange alone, cut down to the budget. Pins, and what has just arrived, may take it past that.
func (t truncator) shrunk() (Layer, bool) {
	cost := t.noticeCost(t.cutUnseen(tail{cut: len(t.History)}))
	kept, ok := t.squeezeSeen(agent, t.Budget-cost)
	if !ok && t.isUnseen {
		kept, ok = t.squeezeSeen(agent, min(t.leastWhole(agent)+t.Budget/4, t.Limit-cost))
	}
	if !ok {
		kept, ok = t.squeeze(everything, t.Budget-cost)
	}
	if !ok && len(t.Pins) > 0 {
		kept, ok = t.squeeze(everything, min(t.Budget, t.Ceiling-cost))
	}
	if !ok {
		return Layer{}, false
	}
	return t.layerOver(kept), true
}

// none keeps no message at all.
func (t truncator) none() (Layer, bool) {
	layer := t.layerOver(tail{cut: len(t.History)})
	return layer, t.fits(layer)
}
