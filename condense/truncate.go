package condense

import (
	"condenser/condense/ledger"
	"condenser/internal/tokens"
)

// Truncate leaves out the oldest whole exchanges to come within the request's Budget, with a notice in their place.
// The last exchange stays whole up to the Ceiling, and is shrunk beyond it.
func Truncate(request Request) (Layer, error) {
	p := newPlanner(request)
	if p.Current <= p.Budget || p.start == len(p.History) {
		return Layer{}, ErrNothingToGain
	}
	t := truncator{p, ledger.Notice{History: ledgerMessages(p.History), Start: p.start, RequestRoom: p.Budget / 8, RecallTask: p.RecallTask}}
	if earlier := ledger.Earlier(p.Previous.Text); tokens.Count(earlier) <= p.Budget/2 {
		t.notice.Earlier = earlier
	}
	layer, ok := t.fit()
	if !ok {
		t.notice.Earlier, t.notice.RequestRoom, t.notice.RecallTask = "", 0, ""
		layer, ok = t.fit()
	}
	if !ok {
		end := tail{cut: len(p.History)}
		t.notice.RequestRoom = p.Budget / 8
		if layer = t.layerOver(end); p.size(layer) > p.Budget {
			t.notice.RequestRoom = 0
			layer = t.layerOver(end)
		}
	}
	switch size := p.size(layer); {
	case size > p.Ceiling:
		return Layer{}, p.tooSmall(size)
	case size >= p.Current:
		return Layer{}, ErrNothingToGain
	}
	return layer, nil
}

type truncator struct {
	*planner
	notice ledger.Notice
}

func (t truncator) text(cut int) string {
	if cut == t.start {
		return ""
	}
	t.notice.Cut, t.notice.Pins = cut, t.pins(cut)
	return t.notice.Text()
}

func (t truncator) layerOver(kept tail) Layer {
	narrative := ""
	if t.notice.Earlier != "" {
		narrative = t.Previous.Narrative
	}
	return t.layer(kept, t.text(kept.cut), narrative)
}

// fit keeps as many exchanges as it can, and at least the last one.
func (t truncator) fit() (Layer, bool) {
	const mending = 16 // a tail without a notice may need a first user message
	cost := max(tokens.Count(t.text(t.lastCut()))+envelope, mending)
	last := t.measure(t.lastCut(), nil)
	if last.size+cost > t.Ceiling {
		for _, room := range []int{t.Budget - cost, t.Ceiling - cost} {
			if room > t.Budget-cost && len(t.Pins) == 0 {
				break
			}
			if kept, ok := t.squeeze(everything, room); ok {
				return t.layerOver(kept), true
			}
		}
		return Layer{}, false
	}
	// The notice is at its longest at the last cut, but for a few tokens of its handles.
	for room := t.Budget - cost; ; room -= mending {
		kept := t.extend(last, t.cuts[0], nothing, 0, room)
		if layer := t.layerOver(kept); kept.cut == last.cut || t.size(layer) <= t.Budget {
			return layer, true
		}
	}
}
