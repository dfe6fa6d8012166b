// Package prose splits a text into sentences, and shortens it so that what someone wrote outlasts what they pasted.
// It goes by shape, in any language. It is pure, and has no locks.
package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Piece is a sentence or a line of a text: the least that a quotation takes or leaves.
type Piece struct {
	Start, End int
	// Fenced says that it stands in a Markdown code block.
	Fenced bool
}

// In returns the piece's words.
func (p Piece) In(text string) string { return text[p.Start:p.End] }

// LongestPiece is the bytes beyond which a sentence is split between words.
const LongestPiece = 400

// Pieces splits a text, and leaves out the white space between the pieces.
func Pieces(text string) []Piece {
	var pieces []Piece
	start, fenced := 0, false
	for line := range strings.Lines(text) {
		isFence := strings.HasPrefix(strings.TrimSpace(line), "```")
		for line != "" {
			size := sentenceEnd(line)
			if words := strings.TrimSpace(line[:size]); words != "" {
				from := start + strings.Index(line, words)
				pieces = append(pieces, Piece{from, from + len(words), fenced || isFence})
			}
			start, line = start+size, line[size:]
		}
		fenced = fenced != isFence
	}
	return pieces
}

// sentenceEnd returns the length of a line's first sentence.
func sentenceEnd(line string) int {
	// A full stop this early ends a list's number, or an abbreviation.
	const shortest = 12
	for at, r := range line {
		_, width := utf8.DecodeRuneInString(line[at:])
		end := at + width
		switch {
		case at < shortest:
		case strings.ContainsRune("。！？।", r), strings.ContainsRune(".!?", r) && isStop(line, at):
			return end
		case at >= LongestPiece:
			return len(toWord(line[:at]))
		}
	}
	return len(line)
}

// isStop reports whether the mark at a place, past a line's first two bytes, ends a sentence.
func isStop(line string, at int) bool {
	next, endsWord := strings.CutPrefix(line[at+1:], " ")
	abbreviates := line[at-2] == '.'
	// In code, "?" is an operator. French sets it apart too, and goes on with a capital.
	isOperator := strings.ContainsAny(line[at-1:at], " ?") && !startsUpper(next)
	return endsWord && !abbreviates && !isOperator
}

func startsUpper(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first)
}

// Join writes some pieces of a text in their order, with a gap wherever words are left out.
func Join(text string, pieces []Piece, gap string) string {
	var out strings.Builder
	copied := 0
	for _, p := range slices.SortedFunc(slices.Values(pieces), func(a, b Piece) int { return a.Start - b.Start }) {
		if p.Start > copied && strings.TrimSpace(text[copied:p.Start]) != "" {
			out.WriteString(gap)
			copied = p.Start
		}
		if p.End > copied {
			out.WriteString(text[copied:p.End])
			copied = p.End
		}
	}
	if strings.TrimSpace(text[copied:]) != "" {
		out.WriteString(gap)
	}
	return strings.TrimSpace(out.String())
}

// IsProse reports whether a piece reads as someone's sentence, in any language, and not as code or a log.
func IsProse(text string) bool {
	endsAsCode := strings.ContainsAny(text[len(text)-1:], ";{}([")
	if endsAsCode || strings.HasPrefix(text, "//") || strings.Contains(text, " = ") {
		return false
	}
	plain, other := 0, 0
	for field := range strings.FieldsSeq(strings.TrimLeft(text, "-*•#> ")) {
		word := strings.Trim(field, `.,;:!?¿¡()"'“”‘’«»*_-–—`)
		switch {
		case word == "":
		case strings.ContainsFunc(word, isUnspaced):
			plain += utf8.RuneCountInString(word)/2 + 1
		case word[0] == '`' || !strings.ContainsFunc(word, isNoLetter):
			plain++
		case plain+other == 0 && strings.Count(word, ":") >= 2:
			return false // a time, or a place in a file
		default:
			other++
		}
	}
	return plain >= 2 && 2*plain >= 3*other
}

func isNoLetter(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune("'’-", r)
}

// isUnspaced reports whether a rune is of a script that has no spaces between its words.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// toWord and fromWord drop a word that a cut has split.
func toWord(text string) string {
	if end := strings.LastIndexAny(text, " \n"); end >= 0 && len(text)-end < 40 {
		return text[:end]
	}
	return text
}

func fromWord(text string) string {
	if start := strings.IndexAny(text, " \n"); start >= 0 && start < 40 {
		return text[start+1:]
	}
	return text
}

// Words returns the distinct words of a text, without numbers. Scripts without spaces give pairs of characters.
func Words(text string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if !strings.ContainsFunc(word, isUnspaced) {
			words = append(words, word)
			continue
		}
		runes := []rune(word)
		for i := range max(1, len(runes)-1) {
			words = append(words, string(runes[i:min(i+2, len(runes))]))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
