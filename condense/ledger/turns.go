package ledger

import (
	"slices"
	"strings"
	"unicode"

	"condenser/condense/excerpt"
	"condenser/internal/tokens"
)

// openingRunes is how much of a turn stays for as long as the turn does: about a sentence.
const openingRunes = 100

// opening returns the start of a text, up to the end of a word. A run of white space counts as one rune.
func opening(text string) string {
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

// ruleReach is how much of a turn is searched for those words when turns are ranked.
const ruleReach = 32 << 10

func isRule(text string) bool {
	text = " " + strings.ToLower(text[:min(len(text), ruleReach)]) + " "
	return slices.ContainsFunc(ruleWords, func(word string) bool { return strings.Contains(text, word) })
}

const (
	gap     = " […] "
	gapCost = 3
)

// sortTurn parts what follows a turn's opening into the human's own prose and what they pasted,
// each in the order in which it is quoted.
func sortTurn(text string, from int) (prose, pasted []piece) {
	pieces := piecesOf(text)
	shapes, copies := make([]string, len(pieces)), map[string]int{}
	for i, p := range pieces {
		shapes[i] = shapeOf(p.in(text))
		copies[shapes[i]]++
	}
	var ruling, plain, doubtful, errors, rest []piece
	seen, odd := map[string]bool{}, oddLines(text)
	for i, p := range pieces {
		words, repeats := p.in(text), seen[shapes[i]]
		seen[shapes[i]] = true
		own := (!repeats || copies[shapes[i]] < fewestOfALog) && isProse(words)
		switch {
		case p.end <= from:
		case own && isRule(words):
			ruling = append(ruling, p)
		case own && (p.fenced || excerpt.IsError(words) || copies[shapes[i]] >= fewestOfALog):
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

// Prose returns the opening of each sentence of a turn that the human wrote and did not paste.
func Prose(turn string) []string {
	var found []string
	prose, _ := sortTurn(turn, 0)
	for _, p := range prose {
		found = append(found, opening(p.in(turn)))
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Lines that differ only in their numbers are a program's, and a sentence said again adds nothing.
const fewestOfALog = 4

func shapeOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}

// endsFirst takes pieces from the start and the end by turns: a request stands before or after its details.
func endsFirst(pieces []piece) []piece {
	ordered := make([]piece, 0, len(pieces))
	for first, last := 0, len(pieces)-1; first <= last; {
		if len(ordered)%3 == 1 {
			ordered, last = append(ordered, pieces[last]), last-1
		} else {
			ordered, first = append(ordered, pieces[first]), first+1
		}
	}
	return ordered
}

// trimTurn quotes the human within about limit tokens: the opening at any limit, then their prose wherever
// it stands, and only then what they pasted. A higher limit keeps all that a lower one does.
func trimTurn(text string, limit int) string {
	text = strings.TrimSpace(text)
	head := opening(text)
	const notWorthAGap, mostBytesPerToken = 12, 6
	mayFit := len(text) <= mostBytesPerToken*limit
	if len(text)-len(head) <= notWorthAGap || (mayFit && excerpt.Fits(text, limit)) {
		return text
	}
	room := limit - tokens.Count(head)
	taken := []piece{{end: len(head)}}
	if room > 0 {
		prose, pasted := sortTurn(text, len(head))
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
	return join(text, taken, gap)
}

func priceOf(p piece, text string, from int) int {
	return tokens.Count(text[max(p.start, from):p.end]) + gapCost
}

// proseSize is the limit at which trimTurn keeps all of a turn's prose, or ample if that is less.
func proseSize(text string) int {
	text = strings.TrimSpace(text)
	head := opening(text)
	prose, pasted := sortTurn(text, len(head))
	// A path or a figure on a line of its own is part of what was said.
	const fewestPasted = 3
	if len(pasted) < fewestPasted {
		prose = append(prose, pasted...)
	}
	size := tokens.Count(head)
	for _, p := range prose {
		size += priceOf(p, text, len(head))
		if size >= ample {
			return ample
		}
	}
	return max(size, brief)
}
