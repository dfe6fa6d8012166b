package ledger

import (
	"container/heap"
	"iter"
	"math"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/tokens"
)

// A digest is the builtin summarizer. It quotes the sentences of a section's entries that say most for their
// length, given what has been said already. So a decision made once, long ago, outranks a recent repetition.
type digest struct {
	waiting sentenceHeap
	taken   map[*entry][]piece
	// worths holds what each word would still add. It falls each time that the word is quoted.
	worths map[string]float64
}

// A sentence is a piece that a digest may quote.
type sentence struct {
	piece
	of    *entry
	words []string
	// weight is what its place makes of it, for each of its tokens. value was its worth when last reckoned.
	weight, value float64
}

// What a sentence's place does to its worth.
const (
	// An answer ends the agent's turn. A reaction is its first words after the human's, which say what it took from them.
	answerWeight   = 1.6
	reactionWeight = 1.3
	// An announcement is a short remark that only leads up to a call.
	announcementWeight = 0.6
	// A text opens with its verdict, and an answer closes with an offer or a question, which a "yes" may take up.
	openingWeight = 1.5
	closingWeight = 1.4
	// Code, tables and tags are dense, but say little without what surrounds them. A reason is what code can't show later.
	codeWeight   = 0.3
	tableWeight  = 0.75
	tagWeight    = 0.1
	reasonWeight = 1.3
	// A lead-in ends in a colon, and leaves the facts to what follows.
	leadInWeight = 0.7
	// The last words say where the work stands. This much is added for them, and fades with each entry before.
	latestBonus = 1.5
	focusWeight = 4
	// repeatWorth is what is left of a word's worth each time that it is quoted.
	repeatWorth = 0.35
	// halvedAfter is how many quoted sentences halve the worth of an entry's others, so that no long answer takes all.
	halvedAfter = 10
)

// reasonWords make a sentence somewhat likelier to be quoted.
var reasonWords = []string{"because", "instead", "rather than", "since ", " so ", "cause", "the issue", "the problem", "decid", "recommend"}

// highlights quotes a section's entries, one sentence a step. A later tier goes on where an earlier one stopped.
func highlights(of section) purchase {
	return func(d *draft) iter.Seq[bool] {
		return func(yield func(bool) bool) {
			if d.digests[of] == nil {
				d.digests[of] = d.digest(d.entries[of])
			}
			for g := d.digests[of]; len(g.waiting) > 0; {
				if !yield(d.quote(g, g.pop())) {
					return
				}
			}
		}
	}
}

func (d *draft) digest(entries []*entry) *digest {
	g := &digest{taken: map[*entry][]piece{}, worths: map[string]float64{}}
	entries = inOrder(entries)
	for i, e := range entries {
		weight := d.remarkWeight(e) * (1 + latestBonus/float64(len(entries)-i))
		pieces := piecesOf(e.text)
		for place, p := range pieces {
			text := p.in(e.text)
			s := &sentence{piece: p, of: e, words: termsOf(text), weight: weight * placeWeight(e, pieces, place) / roughSize(text)}
			if givesReason(text) {
				s.weight *= reasonWeight
			}
			if d.inFocus(text) {
				s.weight *= focusWeight
			}
			g.waiting = append(g.waiting, s)
		}
	}
	g.weighWords(d)
	for _, s := range g.waiting {
		s.value = g.valueOf(s)
	}
	heap.Init(&g.waiting)
	return g
}

func (d *draft) remarkWeight(e *entry) float64 {
	const longestAnnouncement, reactionReach = 160, 2
	weight := 1.0
	switch {
	case e.final:
		weight = answerWeight
	case len(e.text) <= longestAnnouncement:
		weight = announcementWeight
	}
	for _, before := range d.facts[max(0, e.order-reactionReach):e.order] {
		if before.section == earlierRequests {
			return weight * reactionWeight
		}
	}
	return weight
}

func placeWeight(e *entry, pieces []piece, place int) float64 {
	switch {
	case pieces[place].fenced:
		return codeWeight
	case e.text[pieces[place].start] == '<':
		return tagWeight
	case e.text[pieces[place].start] == '|':
		return tableWeight
	case strings.HasSuffix(strings.TrimRight(pieces[place].in(e.text), "*"), ":"):
		return leadInWeight
	case place == 0:
		return openingWeight
	case place == len(pieces)-1 && e.final:
		return closingWeight
	}
	return 1
}

func givesReason(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(reasonWords, func(word string) bool { return strings.Contains(text, word) })
}

// roughSize stands for a sentence's tokens, and those of its gap. Most sentences are never quoted, so none is counted.
func roughSize(text string) float64 {
	const bytesPerToken, overhead = 4, 8
	return float64(len(text))/bytesPerToken + overhead
}

// termsOf returns the words of a sentence, and its names and figures.
func termsOf(text string) []string {
	terms := wordsOf(text)
	for name := range names.In(text) {
		terms = append(terms, name)
	}
	for figure := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(figure) > 1 {
			terms = append(terms, figure)
		}
	}
	return terms
}

// weighWords gives most worth to a word that several sentences use, but not many: one that is used once is
// an aside, and one that is used everywhere is grammar. The human's words count as uses too.
func (g *digest) weighWords(d *draft) {
	uses := map[string]float64{}
	for _, s := range g.waiting {
		for _, word := range s.words {
			uses[word]++
		}
	}
	for _, f := range d.facts {
		if f.section == earlierRequests {
			for _, word := range termsOf(f.text[:min(len(f.text), longestPiece)]) {
				uses[word]++
			}
		}
	}
	for word, count := range uses {
		rarity := math.Log1p(float64(len(g.waiting)) / count)
		g.worths[word] = rarity * (1 + math.Log(min(count, 4)))
	}
}

func (g *digest) valueOf(s *sentence) float64 {
	sum := 0.0
	for _, word := range s.words {
		sum += g.worths[word]
	}
	return sum * s.weight / (1 + float64(len(g.taken[s.of]))/halvedAfter)
}

// pop takes the best sentence. Values only fall, so one that is still first when reckoned afresh is the best.
func (g *digest) pop() *sentence {
	for {
		first := g.waiting[0]
		first.value = g.valueOf(first)
		heap.Fix(&g.waiting, 0)
		if g.waiting[0] == first {
			return heap.Pop(&g.waiting).(*sentence)
		}
	}
}

// quote adds a sentence to its entry, if it fits. The entry is worded by finish.
func (d *draft) quote(g *digest, s *sentence) bool {
	e, text := s.of, s.in(s.of.text)
	cost := tokens.Count(" "+text) + 1
	if e.size == 0 {
		cost += tokens.Count("[" + e.handle + "] …\n")
	}
	if !d.pay(e.section, cost) {
		return false
	}
	e.size = brief
	g.taken[e] = append(g.taken[e], s.piece)
	for _, word := range s.words {
		g.worths[word] *= repeatWorth
	}
	d.notePresent(text)
	return true
}

// finish words the entries that were quoted from.
func (g *digest) finish() {
	for e, pieces := range g.taken {
		text := strings.ReplaceAll(join(e.text, pieces, " … "), "\n\n", "\n")
		e.shown = "[" + e.handle + "] " + excerpt.Escape(text)
	}
}

// A sentenceHeap has the sentence of the highest value first.
type sentenceHeap []*sentence

func (h sentenceHeap) Len() int           { return len(h) }
func (h sentenceHeap) Less(i, j int) bool { return h[i].value > h[j].value }
func (h sentenceHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *sentenceHeap) Push(s any)        { *h = append(*h, s.(*sentence)) }

func (h *sentenceHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
