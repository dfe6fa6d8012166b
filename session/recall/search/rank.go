package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// saturation and lengthWeight are BM25's k1 and b.
	saturation   = 1
	lengthWeight = 0.7
	// pairWeight rewards two terms that stand together as they do in the query.
	pairWeight = 0.4
	// exactWeight multiplies the score of a passage that holds the whole query or a quoted phrase.
	exactWeight = 3
	// shortlist is how many passages may become hits.
	shortlist = 1000
	// Literals are looked for in the texts of at most so many passages, in so many histories.
	mostRead, mostOpened = 300, 20
)

// candidate is a match with its score.
type candidate struct {
	match
	in *searched
	// alone is what the score would be without the text around it.
	score, alone float64
}

func (c *candidate) span() *passage  { return &c.in.passages[c.passage] }
func (c *candidate) source() *source { return &c.in.sources[c.span().source] }
func (c *candidate) number() int     { return int(c.span().message) + 1 }

func (c *candidate) scale(factor float64) { c.score, c.alone = c.score*factor, c.alone*factor }

// read refuses a text that is not the one indexed, in which the passage's offsets would mean nothing.
func (c *candidate) read() (text string, date time.Time, ok bool) {
	text, date, ok = c.in.Read(c.number())
	if ok && len(text) != int(c.in.messages[c.span().message].length) {
		c.in.Outdated()
		return "", date, false
	}
	return text, date, ok
}

// Hits returns the best passages, best first.
func (s *Search) Hits() []Hit {
	for i := range s.slots {
		s.slots[i].worth = s.slots[i].weight * rarity(s.slots[i].passages, s.passages)
	}
	s.loneWorth = rarity(1, max(s.passages, 1))
	return s.hits(s.rewardLiterals(s.shortlisted()))
}

// shortlisted scores every match, and keeps the best.
func (s *Search) shortlisted() (kept []candidate) {
	most := shortlist
	if s.isSigns() {
		most = s.passages // only the texts can tell
	}
	floor := math.Inf(-1)
	var chapters, messages []candidate
	for _, h := range s.histories {
		chapters, messages = s.scored(chapters[:0], h.chapters), s.scored(messages[:0], h)
		s.weighInConversation(h, messages, chapters)
		for _, some := range [][]candidate{messages, chapters} {
			for _, c := range some {
				if c.score >= floor {
					kept = append(kept, c)
				}
			}
		}
		if len(kept) > 4*most {
			kept = best(kept, most)
			floor = kept[most-1].score
		}
	}
	return best(kept, most)
}

// best sorts candidates, of equals the newer first, and keeps the first few.
func best(candidates []candidate, most int) []candidate {
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(a.in.order-b.in.order, int(b.place-a.place), int(a.passage-b.passage))
	})
	return candidates[:min(most, len(candidates))]
}

// rarity is BM25's inverse document frequency.
func rarity(holding, all int) float64 {
	return math.Log(1 + (float64(all-holding)+0.5)/(float64(holding)+0.5))
}

func (s *Search) worthOfSet(set slotSet) (worth float64) {
	for slot := range set.all {
		worth += s.slots[slot].worth
	}
	return worth
}

// scored appends a history's matches with their BM25, and a reward for terms that stand together.
func (s *Search) scored(candidates []candidate, h *searched) []candidate {
	if h == nil {
		return candidates
	}
	averageLength, counts := max(1, float64(s.terms)/float64(max(s.passages, 1))), h.counts
	for _, found := range h.matches {
		c := candidate{match: found, in: h, score: pairWeight * s.worthOfSet(found.paired)}
		length := float64(c.span().endTerm - h.firstTerm(int(c.passage)))
		norm := saturation * (1 - lengthWeight + lengthWeight*length/averageLength)
		for slot := range found.slots.all {
			count := float64(counts[0])
			c.score, counts = c.score+s.slots[slot].worth*count*(saturation+1)/(count+norm), counts[1:]
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// rewardLiterals takes sorted candidates, reads those that may hold a literal, and sorts them again.
func (s *Search) rewardLiterals(candidates []candidate) []candidate {
	var found slotSet
	for slot, asked := range s.slots {
		if asked.passages > 0 {
			found.add(slot)
		}
	}
	opened, read := map[*searched]bool{}, 0
	for i := range candidates {
		c := &candidates[i]
		mayHold := func(exact literal) bool { return exact.slots&found&^c.slots == 0 }
		if (len(opened) == mostOpened && !opened[c.in]) || !slices.ContainsFunc(s.literals, mayHold) {
			continue
		}
		if opened[c.in], read = true, read+1; read > mostRead && !s.isSigns() {
			break
		}
		if text, _, ok := c.read(); ok {
			s.reward(c, text[c.span().start:c.span().end], found)
		}
	}
	if s.isSigns() {
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.score == 0 })
	}
	return best(candidates, shortlist)
}

// reward raises a candidate's score for the literals in its text. found has the slots that any passage holds.
func (s *Search) reward(c *candidate, text string, found slotSet) {
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	var exactly slotSet
	for _, exact := range s.literals {
		switch {
		case !strings.Contains(text, exact.text):
		case exact.whole:
			c.score = cmp.Or(c.score, 1)
			c.scale(exactWeight)
			return
		default:
			exactly |= exact.slots & c.slots
		}
	}
	if exactly != 0 {
		c.scale(1 + (exactWeight-1)*s.worthOfSet(exactly)/s.worthOfSet(found))
	}
}
