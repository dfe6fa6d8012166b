package logs

import (
	"regexp"
	"strings"
	"unicode"
)

// Words are one of the human's turns.
type Words string

// shortTurn is the size in bytes under which a turn, such as "go on", could stand in any text by chance.
const shortTurn = 20

// setsOff matches what stands around a quote: the end of a line, a quotation mark, a label, a handle or a list's number.
var setsOff = regexp.MustCompile(`(?m)^\s*\d+[.)] |[\n"“”「」]|: |\] `)

// sentenceEnd matches where a sentence or a line ends.
var sentenceEnd = regexp.MustCompile(`[.!?]\s+|[\n。]\s*`)

// A Passage is a text in which turns are looked for, whatever its spacing, punctuation and case.
type Passage struct {
	words  string
	quotes map[string]bool
}

// NewPassage prepares a text.
func NewPassage(text string) Passage {
	p := Passage{words: wordsOf(text), quotes: map[string]bool{}}
	for _, quote := range setsOff.Split(text, -1) {
		if len(quote) < 4*shortTurn {
			p.quotes[wordsOf(quote)] = true
		}
	}
	return p
}

// Holds reports whether all of a turn is there, word for word. A short one must be set off as a quote.
func (p Passage) Holds(turn Words) bool {
	if words := wordsOf(string(turn)); len(words) >= shortTurn {
		return strings.Contains(p.words, words)
	}
	for _, piece := range setsOff.Split(string(turn), -1) {
		if !p.quotes[wordsOf(piece)] {
			return false
		}
	}
	return true
}

// Lacks is a turn from its first sentence that is not there. If each is there, it is all of the turn.
func (p Passage) Lacks(turn Words) Words {
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(string(turn)+"\n", -1) {
		if !strings.Contains(p.words, wordsOf(string(turn[start:end[0]]))) {
			return turn[start:]
		}
		start = min(end[1], len(turn))
	}
	return turn
}

func wordsOf(text string) string {
	isBetween := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(strings.ReplaceAll(text, "&lt;", "<"), isBetween), " "))
}
