package condense

import (
	"cmp"

	"condenser/internal/chat"
)

// freshFrom returns where the messages begin that came after the model's last one.
func freshFrom(history []Entry, floor int) int {
	from := len(history)
	for from > floor && history[from-1].Role != chat.Assistant {
		from--
	}
	return from
}

// cutUnseen names the messages that have just arrived, if a tail does not hold them whole.
func (p *planner) cutUnseen(kept tail) string {
	if !p.isUnseen {
		return ""
	}
	var first, last string
	for at := p.fresh; at < len(p.History); at++ {
		if at < kept.cut || kept.trims[at] != nil {
			last = p.History[at].Handle
			first = cmp.Or(first, last)
		}
	}
	if first == last {
		return first
	}
	return first + "–" + last
}

// leastWhole is about the least to which the last exchange can be shrunk with what has just arrived left whole.
func (p *planner) leastWhole(within reach) int {
	return p.estimateUpTo(p.lastCut(), p.fresh, len(p.History), within, leastResult)
}

// mustStay reports whether the last exchange should rather be shrunk to little than be folded.
func (p *planner) mustStay() bool { return p.awaitsResult() || p.holdsUncuttable() || p.isProgram() }

// holdsUncuttable reports whether the last exchange holds a pin, or words of the human.
func (p *planner) holdsUncuttable() bool {
	for at := p.lastCut(); at < len(p.History); at++ {
		if p.pinned[at] || p.History[at].Author() == chat.Human {
			return true
		}
	}
	return false
}

// isProgram reports whether the last exchange goes on calling after a result, as a program does that a provider runs.
func (p *planner) isProgram() bool {
	answered := false
	for _, entry := range p.History[p.lastCut():] {
		if answered && entry.Has(chat.Call) {
			return true
		}
		answered = answered || entry.Has(chat.Result)
	}
	return false
}

// awaitsResult reports whether the last exchange has a call that is still running.
func (p *planner) awaitsResult() bool {
	due := map[string]bool{}
	for _, entry := range p.History[p.lastCut():] {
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
