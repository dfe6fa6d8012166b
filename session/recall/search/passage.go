package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// passageBytes bounds what is ranked, and excerptBytes what a hit shows.
	passageBytes = 600
	excerptBytes = 700
	// sentenceBytes is where a line with no end of a sentence is cut.
	sentenceBytes = 300
)

// breaks are where a text is best cut, the best first.
var breaks = [][]string{{"\n\n", "\n\r\n"}, {"\n"}, sentenceEnds, {`\n`, ", ", "; ", "、", "，"}, {" ", "\t"}, {",", ";"}}

var sentenceEnds = []string{". ", "! ", "? ", "。", "！", "？"}

// passageLength is how much of the text its first passage takes.
func passageLength(text string) int { return cut(text, passageBytes) }

// cut returns a length of at most `most`, which ends at the best break in its second half.
func cut(text string, most int) int {
	if len(text) <= most {
		return len(text)
	}
	for _, marks := range breaks {
		length := 0
		for _, mark := range marks {
			if at := strings.LastIndex(text[most/2:most], mark); at >= 0 {
				length = max(length, most/2+at+len(mark))
			}
		}
		if length > 0 {
			return length
		}
	}
	length := most
	for length > most-utf8.UTFMax && !utf8.RuneStart(text[length]) {
		length--
	}
	return length
}

// span is a range of a text's bytes.
type span struct{ start, end int }

// sentences divides a span into its lines, and a long line into its sentences.
func sentences(text string, within span) []span {
	var found []span
	for start := within.start; start < within.end; {
		rest := text[start:within.end]
		length := strings.IndexByte(rest[:min(len(rest), sentenceBytes)], '\n') + 1
		if length == 0 {
			length = firstSentence(rest)
		}
		found, start = append(found, span{start, start + length}), start+length
	}
	return found
}

func firstSentence(text string) int {
	length := cut(text, sentenceBytes)
	for _, mark := range sentenceEnds {
		if at := strings.Index(text[:length], mark); at >= 0 {
			length = at + len(mark)
		}
	}
	return length
}

// excerpt chooses the whole sentences or lines around a passage's best match, and returns that match too.
func (s *Search) excerpt(c *candidate, text string) (shown, match span) {
	p := c.span()
	// A match at the passage's edge is shown with what lies beyond it.
	around := span{int(p.start), int(p.end)}
	if !p.marks.has(opensPart) {
		around.start = int(c.in.passages[c.passage-1].start)
	}
	if !p.marks.has(closesPart) {
		around.end = int(c.in.passages[c.passage+1].end)
	}
	units := sentences(text, around)
	// A unit of the passage is worth at least 1, so that the best is never one of its neighbours'.
	worths, matches := make([]float64, len(units)), make([]span, len(units))
	for i, unit := range units {
		if unit.end > int(p.start) && unit.start < int(p.end) {
			worths[i], matches[i] = s.worthOf(text[unit.start:unit.end])
			worths[i]++
		}
	}
	best := slices.Index(worths, slices.Max(worths))
	start := units[best].start
	return grow(units, worths, best), span{start + matches[best].start, start + matches[best].end}
}

// grow adds to the best unit: first as far as the other matches, and then evenly, leaning to what follows.
func grow(units []span, worths []float64, best int) span {
	first, last := best, best
	matches := func(worths []float64) bool { return slices.ContainsFunc(worths, func(w float64) bool { return w > 1 }) }
	for {
		fitsAfter := last+1 < len(units) && units[last+1].end-units[first].start <= excerptBytes
		fitsBefore := first > 0 && units[last].end-units[first-1].start <= excerptBytes
		wantsBefore := 2*(units[best].start-units[first].start) < units[last].end-units[best].end
		before, after := matches(worths[:first]), matches(worths[last+1:])
		if before != after {
			wantsBefore = before
		}
		switch {
		case fitsBefore && (wantsBefore || !fitsAfter):
			first--
		case fitsAfter:
			last++
		default:
			return span{units[first].start, units[last].end}
		}
	}
}

// worthOf is the weight of the query's terms in a short text, and the weightiest match.
func (s *Search) worthOf(text string) (worth float64, match span) {
	var seen slotSet
	weightiest := 0.0
	for word, at := range words(text) {
		for _, stem := range s.stemsOf(word) {
			slot, isAsked := s.slotOf[stem]
			if !isAsked || seen.has(slot) {
				continue
			}
			seen.add(slot)
			worth += s.slots[slot].worth
			if s.slots[slot].worth > weightiest {
				weightiest, match = s.slots[slot].worth, span{at, at + len(word)}
			}
		}
	}
	lower := strings.ToLower(text)
	for _, exact := range slices.Backward(s.literals) {
		if at := strings.Index(lower, exact.text); at >= 0 {
			match = span{sameOffset(text, lower[:at]), sameOffset(text, lower[:at+len(exact.text)])}
			worth += s.worthOfSet(exact.slots) + 1
		}
	}
	return worth, match
}

// sameOffset finds the end of a lowered start in the text. Lowering keeps the count of characters, but not always of bytes.
func sameOffset(text, lowered string) int {
	left := utf8.RuneCountInString(lowered)
	for at := range text {
		if left == 0 {
			return at
		}
		left--
	}
	return len(text)
}
