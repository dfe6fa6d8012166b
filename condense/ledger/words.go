package ledger

import (
	"slices"

	"condenser/condense/excerpt"
	"condenser/internal/tokens"
)

// humanWords is what goes beside an agent's own summary.
var humanWords = []tier{
	{{grow(turns, brief), 4, at(1200)}, {prose(turnsWithRules, medium), 1, unlimited}},
	{{grow(turns, brief), 1, unlimited}, {prose(turns, upTo(ample)...), 1, unlimited}},
}

// HumanWords quotes the human's turns within a room, but for those that isKept reports. It is empty if none is left.
func (r *Record) HumanWords(room int, isKept func(words string) bool) string {
	d := r.draft(Scope{Cut: len(r.history)})
	// Whether the last request is still live is for the agent's summary to say.
	all := slices.Concat(d.entries[liveRequest], d.entries[earlierRequests])
	d.entries[earlierRequests] = slices.DeleteFunc(all, func(e *entry) bool { return isKept(e.text) })
	for _, e := range d.entries[earlierRequests] {
		e.section = earlierRequests
	}
	around := noted(excerpt.TagEarlierRequests, "added by Condenser: the human's turns from before the history was shortened; their rules still hold")
	d.wrappings[earlierRequests] = around
	d.begin(room+tokens.Count(d.least()), Allowance{})
	d.spendOn(humanWords)
	if !d.opened[earlierRequests] {
		return ""
	}
	return around.open + "\n" + d.body(earlierRequests) + "\n" + around.close
}
