package prose

import (
	"slices"
	"strings"
	"unicode"

	"condenser/condense/excerpt"
	"condenser/internal/tokens"
)

// openingRunes is how much of a turn stays for as long as the turn does: about a sentence.
const openingRunes = 100

// Opening returns the start of a text, up to the end of a word. A run of white space counts as one rune.
func Opening(text string) string {
	const longestWord = 12
	count, spaced := 0, true
	for at, r := range text {
		space := unicode.IsSpace(r)
		mayEnd := space || r > unicode.MaxLatin1 || count >= openingRunes+longestWord
		if count >= openingRunes && !spaced && mayEnd {
			return text[:at]
		}
		if !space || !spaced {
			count++
		}
		spaced = space
	}
	return text
}

// ruleWords move a sentence ahead of the other prose. A rule without one still goes before every paste.
var ruleWords = []string{
	"never", "always", "don't", "don’t", "dont ", "do not", "must ", "from now on", "make sure", "avoid ", "remember",
	"jamais", "toujours", "ne pas ", "nunca", "siempre", "sempre", "não ", "niemals", " nie ", "immer ", " mai ", "nooit", "altijd", "nigdy", "zawsze", "asla ",
	"никогда", "всегда", "нельзя", "不要", "禁止", "必须", "永远", "绝不", "始终", "絶対", "必ず", "常に", "ないで", "절대", "항상", "반드시", "지 마",
}

// RuleReach is how much of a turn is searched for those words when turns are ranked.
const RuleReach = 32 << 10

// SoundsLikeRule reports whether a text has one of those words.
func SoundsLikeRule(text string) bool {
	text = " " + strings.ToLower(text[:min(len(text), RuleReach)]) + " "
	return slices.ContainsFunc(ruleWords, func(word string) bool { return strings.Contains(text, word) })
}

const (
	gap     = " […] "
	gapCost = 3
)

// splitTurn divides what follows a turn's opening into the human's own prose and what they pasted,
// each in the order in which it is quoted.
func splitTurn(text string, from int) (prose, pasted []Piece) {
	pieces := Pieces(text)
	shapes, copies := make([]string, len(pieces)), map[string]int{}
	for i, p := range pieces {
		shapes[i] = Shape(p.In(text))
		copies[shapes[i]]++
	}
	var ruling, plain, doubtful, errors, rest []Piece
	seen, odd := map[string]bool{}, oddLines(text)
	for i, p := range pieces {
		words, repeats := p.In(text), seen[shapes[i]]
		seen[shapes[i]] = true
		own := (!repeats || copies[shapes[i]] < FewestOfALog) && IsProse(words)
		switch {
		case p.End <= from:
		case own && SoundsLikeRule(words):
			ruling = append(ruling, p)
		case own && (p.Fenced || excerpt.IsError(words) || copies[shapes[i]] >= FewestOfALog):
			doubtful = append(doubtful, p)
		case own:
			plain = append(plain, p)
		case !repeats && odd.holds(p) && !excerpt.IsError(words):
			doubtful = append(doubtful, p)
		case !repeats && excerpt.IsError(words):
			errors = append(errors, p)
		default:
			rest = append(rest, p)
		}
	}
	return slices.Concat(ruling, endsFirst(plain), doubtful), slices.Concat(errors, endsFirst(rest))
}

// OwnSentences returns the opening of each sentence of a turn that the human wrote and did not paste.
func OwnSentences(turn string) []string {
	var found []string
	prose, _ := splitTurn(turn, 0)
	for _, p := range prose {
		found = append(found, Opening(p.In(turn)))
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// FewestOfALog is how many lines that differ only in their numbers show that a program wrote them.
const FewestOfALog = 4

// Shape is a text without its numbers.
func Shape(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}

// endsFirst takes pieces from the start and the end by turns: a request stands before or after its details.
func endsFirst(pieces []Piece) []Piece {
	ordered := make([]Piece, 0, len(pieces))
	for first, last := 0, len(pieces)-1; first <= last; {
		if len(ordered)%3 == 1 {
			ordered, last = append(ordered, pieces[last]), last-1
		} else {
			ordered, first = append(ordered, pieces[first]), first+1
		}
	}
	return ordered
}

// Quote quotes the human within about limit tokens: the opening at any limit, then their prose wherever
// it stands, and only then what they pasted. A higher limit keeps all that a lower one does.
func Quote(text string, limit int) string {
	text = strings.TrimSpace(text)
	head := Opening(text)
	const notWorthAGap, mostBytesPerToken = 12, 6
	mayFit := len(text) <= mostBytesPerToken*limit
	if len(text)-len(head) <= notWorthAGap || (mayFit && excerpt.Fits(text, limit)) {
		return text
	}
	room := limit - tokens.Count(head)
	taken := []Piece{{End: len(head)}}
	if room > 0 {
		prose, pasted := splitTurn(text, len(head))
		for _, p := range slices.Concat(prose, pasted) {
			room -= priceOf(p, text, len(head))
			if room < 0 {
				break
			}
			taken = append(taken, p)
		}
	}
	if len(taken) == 1 {
		return strings.TrimSpace(head) + "…"
	}
	return Join(text, taken, gap)
}

func priceOf(p Piece, text string, from int) int {
	return tokens.Count(text[max(p.Start, from):p.End]) + gapCost
}

// OwnSize is the limit at which Quote keeps all of a turn's prose, or longestProse if that is less.
func OwnSize(text string) int {
	text = strings.TrimSpace(text)
	head := Opening(text)
	prose, pasted := splitTurn(text, len(head))
	// A path or a figure on a line of its own is part of what was said.
	const fewestPasted, longestProse = 3, 2000
	if len(pasted) < fewestPasted {
		prose = append(prose, pasted...)
	}
	size := tokens.Count(head)
	for _, p := range prose {
		size += priceOf(p, text, len(head))
		if size >= longestProse {
			return longestProse
		}
	}
	return max(size, 1)
}

// Ends keeps about limit tokens of a text: the start, which says what happened, and the end, which says what comes next.
func Ends(text string, limit int) string {
	const shortestWithEnd = 100
	switch {
	case excerpt.Fits(text, limit):
		return text
	case limit < shortestWithEnd:
		return excerpt.Clip(text, limit)
	}
	head := toWord(tokens.Head(text, limit*2/3))
	return head + gap + fromWord(tokens.Tail(text[len(head):], limit/3))
}

// LastLine returns the last line of a text, or the end of a long one.
func LastLine(text string) string {
	const longest = 200
	line := text[strings.LastIndexByte(text, '\n')+1:]
	if len(line) <= longest {
		return line
	}
	return "…" + strings.ToValidUTF8(fromWord(line[len(line)-longest:]), "")
}
