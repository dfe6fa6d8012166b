package search

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"condenser/internal/chat"
	"condenser/internal/tokens"
)

// Query asks for passages. Its zero filters let everything through.
type Query struct {
	Text   string
	Limit  int
	Author chat.Author
	// Tool is part of a tool's name, in any case. It keeps that tool's calls and results.
	Tool string
	// Unasked marks a turn of a conversation, in which even a few words are no keywords: "go on" asks for nothing.
	// It finds none of the host's directions, and no condensed message.
	Unasked bool
	// Accept may turn down a hit, which then leaves its place to the next.
	Accept func(Hit) bool
}

const (
	mostSlots    = 64
	mostLiterals = 16
	// longestQuery is how much of a pasted text is read, half from each end.
	longestQuery = 4000
	// keywordQuery is the most words that are taken for a name or a phrase, and not for a question.
	keywordQuery = 4

	// What a term weighs beside a plain word.
	pieceWeight   = 0.5
	partialWeight = 0.4
	framingWeight = 0.25
)

// slotSet is a set of a query's slots.
type slotSet uint64

func (s slotSet) has(slot int) bool { return s&(1<<slot) != 0 }
func (s *slotSet) add(slot int)     { *s |= 1 << slot }

// all yields the slots in rising order.
func (s slotSet) all(yield func(int) bool) {
	for s != 0 && yield(bits.TrailingZeros64(uint64(s))) {
		s &= s - 1
	}
}

// slot is one thing that a query asks for: a stem, or with partial any longer stem that holds it.
type slot struct {
	stem    string
	partial bool
	weight  float64
	// unusual is how rare its word is outside the history, from 0 to 1. It is known only for an Unasked query.
	unusual float64
	// follows is the slots that come just before it in the query.
	follows slotSet
	// passages is how many hold it, and worth its weight times its rarity.
	passages int
	worth    float64
}

// literal is a path, a figure or a phrase, which counts for more where it stands exactly so.
type literal struct {
	text  string
	slots slotSet
	// whole marks the query itself, or a phrase in quotes.
	whole bool
}

var quoted = regexp.MustCompile("\"([^\"\n]+)\"|`([^`\n]+)`|“([^”\n]+)”|「([^」\n]+)」")

// parse fills in the slots and the literals.
func (s *Search) parse() {
	text := strings.TrimSpace(s.Text)
	if len(text) > longestQuery {
		text = text[:longestQuery/2] + "\n" + text[len(text)-longestQuery/2:]
	}
	fields := strings.Fields(text)
	s.keywords = len(fields) <= keywordQuery && !s.Unasked
	if !s.keywords {
		s.asks = whatItAsks(text)
	}
	s.addWords(text, false)
	if len(s.slots) == 0 && !s.Unasked {
		s.addWords(text, true)
	}

	s.addLiteral(strings.Trim(strings.Join(fields, " "), `"`), true)
	for _, groups := range quoted.FindAllStringSubmatch(text, mostLiterals) {
		s.addLiteral(strings.Join(groups[1:], ""), true)
	}
	for _, field := range fields {
		field = strings.TrimRight(strings.Trim(field, "\"'`?!,;:()[]"), ".")
		if strings.ContainsAny(field, `/\._-#:@=`) {
			s.addLiteral(field, false)
		}
		s.addPathEndings(field)
	}
}

// addPathEndings lets a path match where it was written from another folder.
func (s *Search) addPathEndings(path string) {
	const mostEndings = 3
	at := len(path)
	for range mostEndings {
		at = strings.LastIndexAny(path[:at], `/\`)
		if at < 0 {
			return
		}
		if ending := path[at+1:]; strings.ContainsAny(ending, `/\.`) {
			s.addLiteral(ending, false)
		}
	}
}

func (s *Search) addWords(text string, stopWords bool) {
	previous := -1
	for word := range words(text) {
		stems := stemsOf(word)
		for i, stem := range stems {
			weight := 1.0
			switch {
			case english.IsStopWord(stem) && !stopWords:
				continue
			case i < len(stems)-1:
				weight = pieceWeight
			case (framing[stem] && !s.keywords) || (chatter[stem] && s.Unasked) || isParticle(stem):
				weight = framingWeight
			}
			asked := slot{stem: stem, weight: weight}
			if s.Unasked {
				asked.unusual = unusualness(word, stem, i < len(stems)-1)
			}
			at := s.addSlot(asked)
			if at >= 0 && previous >= 0 && at != previous {
				s.slots[at].follows.add(previous)
			}
			previous = at
		}
	}
}

// unusualness goes by the commonest form at hand. A whole identifier is as rare as can be, and a figure or a pair of characters may be anything.
func unusualness(word, stem string, isPiece bool) float64 {
	const unknown = 0.5
	switch {
	case !strings.ContainsFunc(stem, func(r rune) bool { return unicode.IsLetter(r) && classOf(r) == letter }):
		return unknown
	case !isPiece && len(pieces(word)) > 1:
		return 1
	}
	return min(tokens.Rarity(strings.ToLower(word)), tokens.Rarity(stem+"e"), tokens.Rarity(stem))
}

// isParticle spots the endings and small words of Japanese, which it writes in hiragana.
func isParticle(stem string) bool {
	return !strings.ContainsFunc(stem, func(r rune) bool { return !unicode.Is(unicode.Hiragana, r) })
}

// addSlot returns the slot's place, or -1 when there is no room.
func (s *Search) addSlot(added slot) int {
	at := slices.IndexFunc(s.slots, func(known slot) bool { return known.stem == added.stem && known.partial == added.partial })
	switch {
	case at >= 0:
		s.slots[at].weight = max(s.slots[at].weight, added.weight)
		return at
	case len(s.slots) == mostSlots:
		return -1
	}
	s.slots = append(s.slots, added)
	if !added.partial {
		s.slotOf[added.stem] = len(s.slots) - 1
	}
	return len(s.slots) - 1
}

func (s *Search) addLiteral(text string, whole bool) {
	added := literal{text: strings.ToLower(text), whole: whole}
	known := slices.ContainsFunc(s.literals, func(other literal) bool { return other.text == added.text })
	if known || text == "" || len(text) > passageBytes || len(s.literals) == mostLiterals {
		return
	}
	for word := range words(text) {
		for _, stem := range stemsOf(word) {
			if slot, found := s.slotOf[stem]; found {
				added.slots.add(slot)
			}
		}
	}
	s.literals = append(s.literals, added)
}
