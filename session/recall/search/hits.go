package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/internal/chat"
)

const (
	// sameShare is how many of their terms two passages share to be one hit.
	sameShare  = 0.8
	mostCopies = 8
)

// Hit is a passage that answers a query.
type Hit struct {
	Number int
	Author chat.Author
	Tool   string
	// Message is the whole text, of which Excerpt is whole sentences or lines.
	Message, Excerpt string
	// Offset and End are the excerpt's place in the message, and Match the best match's. They count characters, as Total does.
	Offset, End, Match, MatchLength, Total int
	// Copies lists other messages that say nearly the same.
	Copies []int
	// Score is in units of the query's own weight, so it also compares hits from different indexes.
	Score float64
	// Share is how much of the query's weight the passage holds, from 0 to 1.
	Share float64
	// Words is how many of the query's plain words it holds.
	Words int
	// Evidence is the weight of the terms that it holds, where a word that no other passage has weighs 1.
	Evidence float64
}

// chosen is a hit, and what tells whether a later one repeats it.
type chosen struct {
	Hit
	slots        slotSet
	terms        []term
	shown, match span
	// refused hits still swallow their copies.
	refused bool
}

func (s *search) hits(candidates []candidate) []Hit {
	// A message's second passage counts half, its third a third, so that the hits cover more messages.
	repeats := map[int]float64{}
	for i := range candidates {
		c := &candidates[i]
		c.score /= 1 + repeats[c.place]
		repeats[c.place]++
	}
	// Looking on past the last hit finds its copies.
	const lookAhead, mostRefused = 40, 60
	var all []*chosen
	accepted, beyond := 0, 0
	for _, c := range best(candidates, len(candidates)) {
		if accepted >= s.Limit {
			beyond++
		}
		if beyond > lookAhead || len(all)-accepted > mostRefused {
			break
		}
		next := s.choose(c)
		if next.foldInto(all) || accepted >= s.Limit || slices.ContainsFunc(all, next.overlaps) {
			continue
		}
		next.countCharacters()
		next.refused = s.Accept != nil && !s.Accept(next.Hit)
		if !next.refused {
			accepted++
		}
		all = append(all, next)
	}
	var hits []Hit
	for _, one := range all {
		if !one.refused {
			hits = append(hits, one.Hit)
		}
	}
	return hits
}

func (c *chosen) overlaps(other *chosen) bool {
	shared := min(c.shown.end, other.shown.end) - max(c.shown.start, other.shown.start)
	return c.Number == other.Number && 2*shared > c.shown.end-c.shown.start
}

// foldInto notes a hit on the earlier one that it repeats, if any.
func (c *chosen) foldInto(all []*chosen) bool {
	number := c.Number
	for _, earlier := range all {
		if c.slots&^earlier.slots != 0 || !nearlySame(c.terms, earlier.terms) {
			continue
		}
		if number != earlier.Number && !slices.Contains(earlier.Copies, number) && len(earlier.Copies) < mostCopies {
			earlier.Copies = append(earlier.Copies, number)
		}
		return true
	}
	return false
}

// nearlySame compares two sorted sets. Short ones must be equal, as one word in a sentence can be its point.
func nearlySame(a, b []term) bool {
	const short = 30
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	either := len(a) + len(b) - shared
	return shared == either || (either > short && float64(shared) >= sameShare*float64(either))
}

func (s *search) choose(c candidate) *chosen {
	p := s.passages[c.passage]
	from, text := s.sources[p.source], s.messages[p.message].text
	shown, match := s.excerpt(c.passage)
	shown.end = shown.start + len(strings.TrimRightFunc(text[shown.start:shown.end], unicode.IsSpace))
	shown.start = shown.end - len(strings.TrimLeft(text[shown.start:shown.end], "\r\n"))

	hit := Hit{Number: s.messages[p.message].number, Author: from.author, Tool: from.tool, Message: text}
	hit.Excerpt = text[shown.start:shown.end]
	hit.Score, hit.Share = c.score, 1
	hit.Words, hit.Evidence = s.plainWords(c.slots), s.worthOfSet(c.slots)/s.loneWorth
	if asked := s.worthAsked(); asked > 0 {
		hit.Score, hit.Share = c.score/asked, min(1, s.worthOfSet(c.slots)/asked)
	}
	// Two copies of a text are cut into other passages, but their excerpts lie around the same match.
	var terms []term
	for word := range words(hit.Excerpt) {
		terms = append(terms, s.vocabulary.words[word]...)
	}
	slices.Sort(terms)
	return &chosen{Hit: hit, slots: c.slots, terms: slices.Compact(terms), shown: shown, match: match}
}

func (c *chosen) countCharacters() {
	c.Offset = utf8.RuneCountInString(c.Message[:c.shown.start])
	c.End = c.Offset + utf8.RuneCountInString(c.Excerpt)
	c.Total = c.End + utf8.RuneCountInString(c.Message[c.shown.end:])
	c.Match = utf8.RuneCountInString(c.Message[:c.match.start])
	c.MatchLength = utf8.RuneCountInString(c.Message[c.match.start:c.match.end])
}

// worthAsked includes the words that the history lacks.
func (s *search) worthAsked() (worth float64) {
	for _, asked := range s.slots {
		if !asked.partial {
			worth += asked.worth
		}
	}
	return worth
}

func (s *search) plainWords(held slotSet) (count int) {
	for at, asked := range s.slots {
		if held.has(at) && asked.weight == 1 {
			count++
		}
	}
	return count
}
