package ledger

import (
	"container/heap"
	"iter"
	"slices"
	"strings"

	"condenser/internal/tokens"
)

// A digest is the builtin summarizer. It quotes the sentences that say most for their length, given what the
// message has said already. So a decision made once, long ago, outranks a recent repetition.
type digest struct {
	waiting offers
	taken   map[*entry][]*sentence
	quoted  map[string]bool
	// left holds, by each term's id, the share of its worth that the message has not used up.
	left []float64
}

// An offer is a sentence that may be quoted in an entry. weight is its worth for each token while all of it is new.
type offer struct {
	*sentence
	in            *entry
	weight, value float64
}

const (
	focusWeight, takenUpWeight = 4, 2
	// repeatWorth is what is left of a term's worth each time that it is shown.
	repeatWorth = 0.35
	// familiarWorth is what is left of the agent's sentence when all its words have been shown. It may still say something new.
	familiarWorth = 0.1
	// leastExcerpt is the value below which a line of an edit or of output is not worth its tokens, however much room there is.
	leastExcerpt = 0.03
)

// highlights quotes one sentence a step. A later tier goes on where an earlier one stopped.
func highlights(d *draft) iter.Seq[bool] {
	return func(yield func(bool) bool) {
		if d.digest.taken == nil {
			d.startDigest()
		}
		for len(d.digest.waiting) > 0 {
			o := d.digest.pop()
			if o.of.source.isExcerpted() && o.value < leastExcerpt {
				continue
			}
			if !yield(d.quote(o)) {
				return
			}
		}
	}
}

func (d *draft) startDigest() {
	g := &d.digest
	g.taken, g.quoted = map[*entry][]*sentence{}, map[string]bool{}
	for _, e := range slices.Concat(d.entries[summary], d.entries[narrative], d.entries[excerpts]) {
		for _, s := range d.passages[e.order].sentences {
			o := &offer{sentence: s, in: e, weight: s.chance / s.roughCost()}
			if d.inFocus(s.text) {
				o.weight *= focusWeight
			}
			if s.of.isTakenUp {
				o.weight *= takenUpWeight
			}
			o.value = g.valueOf(o)
			g.waiting = append(g.waiting, o)
		}
	}
	heap.Init(&g.waiting)
}

func (g *digest) valueOf(o *offer) float64 {
	novelty := o.share(func(t *term) float64 { return g.left[t.id] })
	if !o.of.source.isExcerpted() {
		novelty = familiarWorth + (1-familiarWorth)*novelty
	}
	return o.weight * novelty
}

// pop takes the best sentence. Values only fall, so one that is still first when reckoned afresh is the best.
func (g *digest) pop() *offer {
	for {
		first := g.waiting[0]
		first.value = g.valueOf(first)
		heap.Fix(&g.waiting, 0)
		if g.waiting[0] == first {
			return heap.Pop(&g.waiting).(*offer)
		}
	}
}

// noteShown lowers the worth of the terms that an entry gains with a new text.
func (d *draft) noteShown(before, after string) {
	known := termsOf(before)
	for _, word := range termsOf(after) {
		if _, found := slices.BinarySearch(known, word); !found && d.terms[word] != nil {
			d.digest.left[d.terms[word].id] *= repeatWorth
		}
	}
}

// quote adds a sentence to its entry, if it fits. The entry is worded by finishDigest.
func (d *draft) quote(o *offer) bool {
	g, e := &d.digest, o.in
	if g.quoted[o.text] || o.mayBeSecret() || d.standsElsewhere(o.sentence) {
		return true
	}
	texts, shown := []string{o.text}, piecesIn(g.taken[e])
	for _, heading := range o.under {
		if heading.end > 0 && !slices.Contains(shown, heading) {
			texts, shown = append(texts, heading.in(o.of.text)), append(shown, heading)
		}
	}
	cost := 0
	for _, text := range texts {
		cost += tokens.Count(" "+d.wordQuote(o.of, text)) + 1
	}
	if e.size == 0 {
		cost += tokens.Count(d.quoteLead(e) + "…\n")
	}
	if !d.pay(e.section, cost) {
		return false
	}
	e.size, g.taken[e] = brief, append(g.taken[e], o.sentence)
	for _, text := range texts {
		g.quoted[text] = true
		d.noteShown("", text)
		d.notePresent(text)
	}
	return true
}

// finishDigest words the entries that were quoted from.
func (d *draft) finishDigest() {
	for e, taken := range d.digest.taken {
		if taken = slices.DeleteFunc(taken, d.standsElsewhere); len(taken) == 0 {
			e.size = 0
			continue
		}
		e.shown = d.quoteLead(e) + d.joinQuotes(taken)
	}
}

// standsElsewhere reports whether a line of output is shown with its command, or as an open error.
func (d *draft) standsElsewhere(s *sentence) bool {
	shows := func(e *entry) bool {
		return e != nil && e.order == s.of.order && strings.Contains(e.shown, d.paths.shorten(s.text))
	}
	return shows(d.homes[s.of.order]) || slices.ContainsFunc(d.entries[faults], shows)
}

// offers has the offer of the highest value first.
type offers []*offer

func (h offers) Len() int           { return len(h) }
func (h offers) Less(i, j int) bool { return h[i].value > h[j].value }
func (h offers) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *offers) Push(o any)        { *h = append(*h, o.(*offer)) }

func (h *offers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
