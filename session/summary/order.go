package summary

import (
	"slices"

	"condenser/condense/narrative"
	"condenser/session/archive"
)

// mostInput bounds the bill for a long history that no model has read: what lies further back gets no chapters.
// The ledger and the builtin still cover it.
const mostInput = 1_000_000

// Order asks for a narrative of the history's first Length messages.
type Order struct {
	Summarizer Summarizer
	Length     int
	// Room is the size of the context that it is for, less all that is fixed.
	Room  int
	Focus string
	Bulk  narrative.Bulk
	// Manual says that the user asked for it.
	Manual bool
	// Rereading, if set, is called with no lock held. It gives what it now costs, in tokens at the full price, to have the model
	// read the agent's last request again from the prompt cache. It gives 0 if that lacks the messages from a node on.
	Rereading func(first int) int
}

// Settled is how many of the history's messages a summary may cover, or 0 before the first reply.
// Clients retry and reword their last exchange, which would void it.
func Settled(s *archive.Snapshot) int {
	if length, replied := s.BeforeLastReply(); replied {
		return min(length, s.Length()-s.Unsettled())
	}
	return 0
}

// HasWork reports whether a model has anything to add to what is stored.
func (o Order) HasWork(s *archive.Snapshot) bool {
	opening := s.Layer().Opening
	n := s.Narration(opening)
	// What the agent's own compaction has taken out is always folded.
	length := max(n.LengthTo(s.TipAt(o.Length)), n.Leading)
	for length < len(n.Past) && !s.Holds(n.Past[length]) {
		length++
	}
	switch {
	case length == n.Leading:
		return false
	case o.Focus != "":
		return true
	case length <= n.LengthTo(s.TipAt(opening.Length)):
		return false
	}
	_, needsMerge := planMerge(n, o.Room, "")
	sizeAt := func(at int) int { return s.Node(n.Past[at]).Size.Total() }
	return o.Manual || n.Now == "" || needsMerge || len(gapsIn(n, length, sizeAt)) > 0
}

// span is the messages of a narration's past from one index up to, but not including, another.
type span struct{ from, to int }

// gapsIn lists the runs among the past's first messages that are to get chapters, in order.
func gapsIn(n archive.Narration, length int, sizeAt func(at int) int) (gaps []span) {
	from := length
	for size := 0; from > n.Leading && size < mostInput; from-- {
		size += sizeAt(from - 1)
	}
	for _, chapter := range slices.Concat(n.Unmerged, []archive.Placed{{From: length}}) {
		if to := min(chapter.From, length); from < to {
			gaps = append(gaps, span{from, to})
		}
		from = max(from, chapter.To)
	}
	return gaps
}
