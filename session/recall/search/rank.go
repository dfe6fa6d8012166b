package search

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"condenser/internal/chat"
)

const (
	// saturation and lengthWeight are BM25's k1 and b.
	saturation   = 0.9
	lengthWeight = 0.75
	// pairWeight rewards two terms that stand together as they do in the query.
	pairWeight = 0.3
	// exactWeight multiplies the score of a passage that holds the whole query or a quoted phrase.
	exactWeight = 3
	// shortlist is how many passages are looked at closely.
	shortlist = 1000
)

// search is one query at work on an index.
type search struct {
	*Index
	Query
	// keywords says that the query is a name or a phrase, and not a question.
	keywords bool
	asks     asks
	slots    []slot
	literals []literal
	// slotOf is each term's slot plus one, or 0.
	slotOf []uint8

	// visible lists the messages that the query may see, and held the slots that each has.
	visible       []int32
	held          []slotSet
	averageLength float64
	// loneWorth is the rarity of a term that one passage holds.
	loneWorth float64
}

// candidate is a passage that holds some of the query's slots.
type candidate struct {
	passage int
	// place is its message's among the visible ones.
	place int
	slots slotSet
	score float64
	exact bool
}

// Search returns the best passages, best first.
func (x *Index) Search(query Query) []Hit {
	s := &search{Index: x, Query: query, slotOf: make([]uint8, len(x.vocabulary.stems))}
	s.parse()
	candidates := s.scan()
	for i := range candidates {
		candidates[i].score = s.relevance(&candidates[i])
	}
	s.weighInConversation(candidates)
	candidates = best(candidates, shortlist)
	for i := range candidates {
		s.rewardLiterals(&candidates[i])
	}
	return s.hits(best(candidates, shortlist))
}

// best sorts candidates, of equals the newer first, and keeps the first few.
func best(candidates []candidate, most int) []candidate {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), b.place-a.place, a.passage-b.passage)
	})
	return candidates[:min(most, len(candidates))]
}

// scan finds the passages that match, and weighs each slot by its rarity.
func (s *search) scan() (candidates []candidate) {
	wanted := s.wantedSources()
	passages, terms := 0, 0
	current, seen := int32(-1), false
	for at, p := range s.passages {
		if p.message != current {
			current, seen = p.message, s.Within == nil || s.Within(s.messages[p.message].number)
			if seen {
				s.visible, s.held = append(s.visible, current), append(s.held, 0)
			}
		}
		if !seen {
			continue
		}
		passages, terms = passages+1, terms+int(p.endTerm-p.firstTerm)
		found, place := s.slotsIn(p), len(s.visible)-1
		if !s.sources[p.source].echo {
			s.held[place] |= found
			for rest := found; rest != 0; rest &= rest - 1 {
				s.slots[bits.TrailingZeros64(uint64(rest))].passages++
			}
		}
		if wanted[p.source] && (s.isMatch(found) || s.matchesWithoutTerms(p)) {
			candidates = append(candidates, candidate{passage: at, place: place, slots: found})
		}
	}
	s.averageLength = max(1, float64(terms)/float64(max(passages, 1)))
	for i := range s.slots {
		s.slots[i].worth = s.slots[i].weight * rarity(s.slots[i].passages, passages)
	}
	s.loneWorth = rarity(1, max(passages, 1))
	return candidates
}

// rarity is BM25's inverse document frequency.
func rarity(holding, all int) float64 {
	return math.Log(1 + (float64(all-holding)+0.5)/(float64(holding)+0.5))
}

// isMatch turns down a lone piece of an identifier: shard9 is not found in shard7.
func (s *search) isMatch(found slotSet) bool {
	if bits.OnesCount64(uint64(found)) != 1 {
		return found != 0
	}
	return s.slots[bits.TrailingZeros64(uint64(found))].weight != pieceWeight
}

// matchesWithoutTerms serves a query of signs alone, such as "!==", and a question about what the human said.
func (s *search) matchesWithoutTerms(p passage) bool {
	if len(s.slots) == 0 && len(s.literals) > 0 {
		return strings.Contains(s.textOf(p), s.literals[0].text)
	}
	return s.asks.human && s.sources[p.source].author == chat.Human && p.start == p.partStart
}

func (s *search) slotsIn(p passage) (found slotSet) {
	for _, id := range s.termsOf(p) {
		if slot := s.slotOf[id]; slot != 0 {
			found.add(int(slot) - 1)
		}
	}
	return found
}

func (s *search) wantedSources() []bool {
	wanted := make([]bool, len(s.sources))
	for i, from := range s.sources {
		byAuthor := s.Author == "" || from.author == s.Author
		mayBeExpired := s.Unasked && (from.direction || from.echo)
		wanted[i] = byAuthor && !mayBeExpired && strings.Contains(strings.ToLower(from.tool), strings.ToLower(s.Tool))
	}
	return wanted
}

func (s *search) worthOfSet(set slotSet) (worth float64) {
	for ; set != 0; set &= set - 1 {
		worth += s.slots[bits.TrailingZeros64(uint64(set))].worth
	}
	return worth
}

// worthFound is the query's weight without the words that the history lacks.
func (s *search) worthFound() (worth float64) {
	for _, asked := range s.slots {
		if asked.passages > 0 {
			worth += asked.worth
		}
	}
	return max(worth, math.SmallestNonzeroFloat32)
}

// relevance is BM25, and a reward for terms that stand together.
func (s *search) relevance(c *candidate) (score float64) {
	const nearby = 3
	var counts [mostSlots]uint16
	var paired slotSet
	terms := s.termsOf(s.passages[c.passage])
	previous, previousAt := 0, -nearby-1
	for at, id := range terms {
		slot := int(s.slotOf[id]) - 1
		if slot < 0 {
			continue
		}
		counts[slot]++
		if at-previousAt <= nearby && s.slots[slot].follows.has(previous) {
			paired.add(slot)
			paired.add(previous)
		}
		previous, previousAt = slot, at
	}
	norm := saturation * (1 - lengthWeight + lengthWeight*float64(len(terms))/s.averageLength)
	for slot, count := range counts[:len(s.slots)] {
		if count > 0 {
			score += s.slots[slot].worth * float64(count) * (saturation + 1) / (float64(count) + norm)
		}
	}
	return score + pairWeight*s.worthOfSet(paired)
}

func (s *search) rewardLiterals(c *candidate) {
	p := s.passages[c.passage]
	text := ""
	var exactly slotSet
	for _, exact := range s.literals {
		if c.slots&exact.slots != exact.slots {
			continue
		}
		if text == "" {
			text = strings.Join(strings.Fields(strings.ToLower(s.textOf(p))), " ")
		}
		switch {
		case !strings.Contains(text, exact.text):
		case exact.whole && !c.exact:
			c.score, c.exact = c.score*exactWeight, true
		default:
			exactly |= exact.slots
		}
	}
	if exactly != 0 && !c.exact {
		c.score *= 1 + (exactWeight-1)*s.worthOfSet(exactly)/s.worthFound()
	}
}
