package search

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"condenser/internal/chat"
)

const (
	// sameShare is how many of their terms two passages share to be one hit.
	sameShare  = 0.8
	mostCopies = 8
	// Chapters retell the originals, which are to keep most of the places.
	placesPerChapter = 3
	// A newer task's hit goes before an older one's if it holds rivalShare of that one's terms, and has rivalScore of its score.
	rivalShare, rivalScore = 0.9, 0.6
)

// Place names a message, or a chapter, of the history that was given as the History'th, counting from 0.
type Place struct {
	History, Number int
	IsChapter       bool
}

// Position is where an excerpt lies in a message of Total characters: from Offset to End, with the best match at Match.
type Position struct {
	Offset      int `json:"offset"`
	End         int `json:"end"`
	Total       int `json:"total"`
	Match       int `json:"match"`
	MatchLength int `json:"matchLength"`
}

// Hit is a passage that answers a query.
type Hit struct {
	Place
	Date   time.Time
	Author chat.Author
	Tool   string
	// Message is the whole text, of which Excerpt is whole sentences or lines.
	Message, Excerpt string
	Position
	// Copies lists other messages that say nearly the same.
	Copies []Place
	// Score is how well the passage matches by itself. The order of hits also goes by the text around them.
	Score float64
	// Share is how much of the query's weight the passage holds, from 0 to 1.
	Share float64
	// Words is how many of the query's plain words it holds.
	Words int
	// Evidence is the weight of the terms that it holds, where a word that no other passage has weighs 1.
	Evidence float64
	// Telling is Evidence with each term weighed by how unusual it is outside the history too, and TellingShare its part of the query's.
	// They are known only for an Unasked query.
	Telling, TellingShare float64
}

// chosen is a hit, and what tells whether a later one repeats it.
type chosen struct {
	Hit
	group        string
	slots        slotSet
	terms        []string
	shown, match span
	// refused hits still swallow their copies.
	refused bool
}

func (s *Search) hits(candidates []candidate) []Hit {
	// Looking on past the last hit finds its copies. The other bounds keep a history of repeats from being read whole.
	const lookAhead, mostRefused, mostRepeats = 30, 60, 200
	var all []*chosen
	accepted, chapters, beyond, opened := 0, 0, 0, map[*searched]bool{}
	for looked, c := range spread(candidates) {
		if accepted >= s.Limit {
			beyond++
		}
		if beyond > lookAhead || len(all)-accepted > mostRefused || looked > s.Limit+mostRepeats {
			break
		}
		if (c.in.isChapters && (s.Unasked || chapters >= s.Limit/placesPerChapter)) || (len(opened) >= s.Limit+mostOpened && !opened[c.in]) {
			continue
		}
		opened[c.in] = true
		next := s.choose(&c)
		if next == nil || next.foldInto(all) || accepted >= s.Limit || slices.ContainsFunc(all, next.overlaps) {
			continue
		}
		next.countCharacters()
		next.refused = s.Accept != nil && !s.Accept(next.Hit)
		if all = append(all, next); !next.refused {
			accepted++
		}
		if next.IsChapter {
			chapters++
		}
	}
	return spaceChapters(s.newerFirst(slices.DeleteFunc(all, func(one *chosen) bool { return one.refused })))
}

// spaceChapters lets messages pass a chapter that would come too soon after another.
func spaceChapters(sorted []*chosen) (hits []Hit) {
	for len(sorted) > 0 {
		next := 0
		if slices.ContainsFunc(hits[max(len(hits)-placesPerChapter+1, 0):], func(hit Hit) bool { return hit.IsChapter }) {
			next = max(slices.IndexFunc(sorted, func(one *chosen) bool { return !one.IsChapter }), 0)
		}
		hits, sorted = append(hits, sorted[next].Hit), slices.Delete(sorted, next, next+1)
	}
	return hits
}

// spread has a message's second passage count half, and its third a third, so that the hits cover more messages.
func spread(candidates []candidate) []candidate {
	repeats := map[Place]float64{}
	for i := range candidates {
		c := &candidates[i]
		c.scale(1 / (1 + repeats[c.where()]))
		repeats[c.where()]++
	}
	return best(candidates, len(candidates))
}

func (c *candidate) where() Place { return Place{c.in.order, c.number(), c.in.isChapters} }

// newerFirst puts a hit before those of older tasks that say no more of the query. If the two disagree, the newer holds.
func (s *Search) newerFirst(hits []*chosen) (sorted []*chosen) {
	for _, hit := range hits {
		at := slices.IndexFunc(sorted, func(earlier *chosen) bool {
			isAsGood := s.worthOfSet(hit.slots&earlier.slots) >= rivalShare*s.worthOfSet(earlier.slots) && hit.Score >= rivalScore*earlier.Score
			return hit.History != earlier.History && hit.Date.After(earlier.Date) && isAsGood
		})
		if at < 0 {
			at = len(sorted)
		}
		sorted = slices.Insert(sorted, at, hit)
	}
	return sorted
}

func (c *chosen) overlaps(other *chosen) bool {
	shared := min(c.shown.end, other.shown.end) - max(c.shown.start, other.shown.start)
	return c.Place == other.Place && 2*shared > c.shown.end-c.shown.start
}

// foldInto notes a hit on the earlier one that it repeats, if any.
func (c *chosen) foldInto(all []*chosen) bool {
	for _, earlier := range all {
		// In another task, one changed word may be a change of mind.
		isSame := slices.Equal(c.terms, earlier.terms) || (c.History == earlier.History && nearlySame(c.terms, earlier.terms))
		if c.group != earlier.group || c.IsChapter != earlier.IsChapter || c.slots&^earlier.slots != 0 || !isSame {
			continue
		}
		if c.Place != earlier.Place && !slices.Contains(earlier.Copies, c.Place) && len(earlier.Copies) < mostCopies {
			earlier.Copies = append(earlier.Copies, c.Place)
		}
		return true
	}
	return false
}

// nearlySame compares two sorted sets. Short ones must be equal, as one word in a sentence can be its point.
func nearlySame(a, b []string) bool {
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

// choose returns nil if the message can't be read.
func (s *Search) choose(c *candidate) *chosen {
	text, date, ok := c.read()
	if !ok {
		return nil
	}
	shown, match := s.excerpt(c, text)
	shown.end = shown.start + len(strings.TrimRightFunc(text[shown.start:shown.end], unicode.IsSpace))
	shown.start = shown.end - len(strings.TrimLeft(text[shown.start:shown.end], "\r\n"))

	hit := Hit{Place: c.where(), Date: date, Author: c.source().author, Tool: c.source().tool, Message: text}
	hit.Excerpt = text[shown.start:shown.end]
	hit.Score, hit.Share = c.alone, 1
	hit.Words, hit.Evidence = s.plainWords(c.slots), s.worthOfSet(c.slots)/s.loneWorth
	if asked := s.worthAsked(); asked > 0 {
		hit.Score, hit.Share = c.alone/asked, min(1, s.worthOfSet(c.slots)/asked)
	}
	if asked := s.telling(^slotSet(0)); asked > 0 {
		hit.Telling, hit.TellingShare = s.telling(c.slots), s.telling(c.slots)/asked
	}
	// Two copies of a text are cut into other passages, but their excerpts lie around the same match.
	var terms []string
	for word := range words(hit.Excerpt) {
		terms = append(terms, s.stemsOf(word)...)
	}
	slices.Sort(terms)
	return &chosen{Hit: hit, group: c.in.Group, slots: c.slots, terms: slices.Compact(terms), shown: shown, match: match}
}

func (c *chosen) countCharacters() {
	c.Offset = utf8.RuneCountInString(c.Message[:c.shown.start])
	c.End = c.Offset + utf8.RuneCountInString(c.Excerpt)
	c.Total = c.End + utf8.RuneCountInString(c.Message[c.shown.end:])
	c.Match = utf8.RuneCountInString(c.Message[:c.match.start])
	c.MatchLength = utf8.RuneCountInString(c.Message[c.match.start:c.match.end])
}

// worthAsked includes the words that the history lacks.
func (s *Search) worthAsked() (worth float64) {
	for _, asked := range s.slots {
		if !asked.partial {
			worth += asked.worth
		}
	}
	return worth
}

// MostTelling is the most that any hit's Telling could be, whatever the histories.
func (s *Search) MostTelling() (sum float64) {
	for _, asked := range s.slots {
		sum += asked.weight * asked.unusual
	}
	return sum
}

func (s *Search) telling(held slotSet) (sum float64) {
	// A name tells what a turn is about, however often the history has it.
	const leastForName = 0.7
	for at, asked := range s.slots {
		rare := min(1, asked.worth/asked.weight/s.loneWorth)
		if asked.unusual == 1 {
			rare = max(rare, leastForName)
		}
		if held.has(at) {
			sum += asked.weight * asked.unusual * rare
		}
	}
	return sum
}

func (s *Search) plainWords(held slotSet) (count int) {
	for at, asked := range s.slots {
		if held.has(at) && asked.weight == 1 {
			count++
		}
	}
	return count
}
