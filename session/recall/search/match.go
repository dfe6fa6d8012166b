package search

import (
	"math/bits"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"condenser/internal/chat"
)

// This file finds the passages that hold any of a query. What each term is worth is known only after the last history.

// History is what a search is given of one task.
type History struct {
	Index *Index
	// Read returns a message's plain text and date. A message that it can't give is no hit.
	Read func(number int) (text string, date time.Time, ok bool)
	// Outdated is called if a text is not the one that was indexed, as when a new release reads a message in another way.
	Outdated func()
	// Within says which messages may be seen. The others have no bearing on the result. Nil is all.
	Within func(number int) bool
	// Superseded says which of those count for less, and so never stand for a copy that still holds.
	Superseded func(number int) bool
	// IsOther marks a task other than the searcher's own, of which no direction or condensed message is found.
	IsOther bool
	// Group keeps histories apart: only hits of one group may stand for each other.
	Group string
	// Chapters are what a model wrote of the messages, and Covers has the first and last that each of them tells of.
	Chapters *History
	Covers   [][2]int
}

// Search is one query at work. It is given histories, the one that matters most first, and is then asked for its hits.
type Search struct {
	Query
	// keywords says that the query is a name or a phrase, and not a question.
	keywords bool
	asks     asks
	slots    []slot
	literals []literal
	// slotOf has the slot of each stem that fills one, and stems those of each word that was looked at.
	slotOf map[string]int
	stems  map[string][]string

	histories []*searched
	// passages and terms count all that may be seen.
	passages, terms int
	// loneWorth is the rarity of a term that one passage holds.
	loneWorth float64
	// These are buffers that each history uses in turn.
	marked termMarks
	found  []match
	around []surroundings
}

// searched is a history, and what it holds of the query.
type searched struct {
	History
	layout
	// order is the history's place among those given. Chapters share their messages'.
	order      int
	isChapters bool
	chapters   *searched
	// visible lists the messages that the query may see, and held the slots that each has.
	visible []int32
	held    []slotSet
	matches []match
	// counts has, for each match in turn, how often it holds each of its slots.
	counts []uint8
}

// match is a passage that holds some of the query's slots. paired are those that stand together as they do in the query.
type match struct {
	slots, paired slotSet
	// place is its message's among the visible ones.
	passage, place int32
}

// New starts a search.
func New(query Query) *Search {
	s := &Search{Query: query, slotOf: map[string]int{}, stems: map[string][]string{}}
	s.parse()
	return s
}

// In searches a few messages that have no index. They are numbered from 1.
func In(messages []*chat.Message, query Query) []Hit {
	builder := new(Index).Extend()
	for _, message := range messages {
		builder.Add(message)
	}
	s := New(query)
	s.Add(History{Index: builder.Index(), Read: func(number int) (string, time.Time, bool) { return messages[number-1].Plain(), time.Time{}, true }})
	return s.Hits()
}

// Add takes what it needs of a history's indexes, whose bytes the caller may then use again.
func (s *Search) Add(history History) {
	added := s.scan(history)
	if history.Chapters != nil {
		added.chapters = s.scan(*history.Chapters)
		added.chapters.isChapters = true
	}
	s.histories = append(s.histories, added)
}

func (s *Search) scan(history History) *searched {
	h := &searched{History: history, layout: history.Index.layout, order: len(s.histories)}
	s.markTerms(history.Index)
	h.Index = nil
	h.visible, h.held, s.found = make([]int32, 0, len(h.messages)), make([]slotSet, 0, len(h.messages)), s.found[:0]
	wanted := s.wantedSources(h)
	current, isVisible := int32(-1), false
	var counts [mostSlots]uint8
	for at, p := range h.passages {
		if p.message != current {
			current, isVisible = p.message, h.Within == nil || h.Within(int(p.message)+1)
			if isVisible {
				h.visible, h.held = append(h.visible, current), append(h.held, 0)
			}
		}
		if !isVisible {
			continue
		}
		start := h.firstTerm(at)
		found := s.matchIn(start, p.endTerm, &counts)
		found.passage, found.place = int32(at), int32(len(h.visible)-1)
		s.passages, s.terms = s.passages+1, s.terms+int(p.endTerm-start)
		h.held[found.place] |= found.slots
		isMatch := wanted[p.source] && (s.isMatch(found.slots) || s.matchesWithoutTerms(h, p))
		for slot := range found.slots.all {
			s.slots[slot].passages++
			if isMatch {
				h.counts = append(h.counts, counts[slot])
			}
			counts[slot] = 0
		}
		if isMatch {
			s.found = append(s.found, found)
		}
	}
	h.matches = slices.Clone(s.found)
	return h
}

// termMarks tells, by position, which of a history's terms fill a slot, and which slot.
type termMarks struct {
	bits  []uint64
	slots []uint8
}

func (m *termMarks) reset(terms int) {
	m.slots = slices.Grow(m.slots[:0], terms)[:terms]
	m.bits = append(m.bits[:0], make([]uint64, terms/64+1)...)
}

func (m *termMarks) mark(postings []byte, slot int) {
	for position := range positions(postings) {
		m.bits[position/64] |= 1 << (position % 64)
		m.slots[position] = uint8(slot)
	}
}

// next is the first marked position from one on. It is at least end if there is none before that.
func (m *termMarks) next(from, end int32) int32 {
	for ; from < end; from += 64 - from%64 {
		if rest := m.bits[from/64] >> (from % 64); rest != 0 {
			return from + int32(bits.TrailingZeros64(rest))
		}
	}
	return end
}

func (s *Search) markTerms(x *Index) {
	s.marked.reset(int(x.firstTerm(len(x.passages))))
	partials := 0
	for slot, asked := range s.slots {
		if asked.partial {
			continue
		}
		at, isKnown := x.dictionary.find([]byte(asked.stem))
		if isKnown {
			s.marked.mark(x.dictionary.postingsOf(at), slot)
		}
		const mostPartials = 6
		if partials < mostPartials && s.matchesInside(asked, isKnown) {
			s.markLonger(x.dictionary, asked.stem)
			partials++
		}
	}
}

// matchesInside lets a keyword, a hash, or a word that the first history lacks, match inside longer words.
func (s *Search) matchesInside(whole slot, isKnown bool) bool {
	const shortest = 3
	first, _ := utf8.DecodeRuneInString(whole.stem)
	isPair := classOf(first) == unspaced && utf8.RuneCountInString(whole.stem) > 1
	isLacking := !isKnown && (len(s.histories) == 0 || strings.ContainsFunc(whole.stem, unicode.IsDigit))
	return (s.keywords || isLacking) && !isPair && len(whole.stem) >= shortest && whole.weight == 1
}

func (s *Search) markLonger(d dictionary, short string) {
	// Looking inside each word takes long, so in later histories only the start of a word matches.
	const thorough = 50
	for at := range d.longer([]byte(short), len(s.histories) < thorough) {
		partial := s.addSlot(slot{stem: short, partial: true, weight: partialWeight})
		taken, isTaken := s.slotOf[string(d.stem(at))]
		if partial >= 0 && (!isTaken || taken == partial) {
			s.slotOf[string(d.stem(at))] = partial
			s.marked.mark(d.postingsOf(at), partial)
		}
	}
}

// matchIn reads the marked terms between two positions.
func (s *Search) matchIn(start, end int32, counts *[mostSlots]uint8) (found match) {
	const nearby = 3
	previous, previousAt := 0, start-nearby-1
	for at := s.marked.next(start, end); at < end; at = s.marked.next(at+1, end) {
		slot := int(s.marked.slots[at])
		found.slots.add(slot)
		counts[slot] = max(counts[slot], counts[slot]+1)
		if at-previousAt <= nearby && s.slots[slot].follows.has(previous) {
			found.paired.add(slot)
			found.paired.add(previous)
		}
		previous, previousAt = slot, at
	}
	return found
}

// isMatch turns down a lone piece of an identifier: shard9 is not found in shard7.
func (s *Search) isMatch(found slotSet) bool {
	if bits.OnesCount64(uint64(found)) != 1 {
		return found != 0
	}
	return s.slots[bits.TrailingZeros64(uint64(found))].weight != pieceWeight
}

// matchesWithoutTerms serves a query of signs alone, such as "!==", and a question about what the human said.
func (s *Search) matchesWithoutTerms(h *searched, p passage) bool {
	return s.isSigns() || (s.asks.human && h.sources[p.source].author == chat.Human && p.marks.has(opensPart))
}

func (s *Search) isSigns() bool { return len(s.slots) == 0 && len(s.literals) > 0 && !s.Unasked }

func (s *Search) wantedSources(h *searched) []bool {
	wanted := make([]bool, len(h.sources))
	for i, from := range h.sources {
		byAuthor := s.Author == "" || from.author == s.Author
		mayBeExpired := (s.Unasked || h.IsOther) && from.marks.has(direction|condensed)
		wanted[i] = byAuthor && !mayBeExpired && strings.Contains(strings.ToLower(from.tool), strings.ToLower(s.Tool))
	}
	return wanted
}

func (s *Search) stemsOf(word string) []string {
	if s.stems[word] == nil {
		s.stems[word] = stemsOf(word)
	}
	return s.stems[word]
}
