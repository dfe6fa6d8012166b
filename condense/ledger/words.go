package ledger

import (
	"slices"

	"condenser/condense/excerpt"
)

// humanWords is what goes beside an agent's own summary.
var humanWords = []tier{
	{{grow(turns, brief), 1200}, {ownWords(turns.where(isRule), medium), whole}},
	{{grow(turns, brief), whole}, {ownWords(turns, upTo(ample)...), whole}},
}

// HumanWords quotes the human's turns within a room, but for those that isKept reports. It is empty if none is left.
func (r *Record) HumanWords(room int, isKept func(words string) bool) string {
	d := r.draft(Scope{Cut: len(r.history)})
	// Whether the last request is still live is for the agent's summary to say.
	all := slices.Concat(d.items[liveRequest], d.items[earlierRequests])
	d.items[earlierRequests] = slices.DeleteFunc(all, func(i *item) bool { return isKept(i.turn.text) })
	for _, i := range d.items[earlierRequests] {
		i.section = earlierRequests
	}
	around := noted(excerpt.TagEarlierRequests, "added by Condenser: the human's turns from before the history was shortened; their rules still hold")
	d.wrappings[earlierRequests] = around
	d.left = room
	d.spendOn(humanWords)
	if !d.opened[earlierRequests] {
		return ""
	}
	return around.wrap(d.body(earlierRequests))
}
