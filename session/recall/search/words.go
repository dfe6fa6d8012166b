package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestWord is where a run of letters is cut, as in base64.
const longestWord = 80

// stemsOf gives a word's stem. An identifier gives its pieces' stems and then that of the whole.
func stemsOf(word string) []string {
	var stems []string
	parts := pieces(word)
	for _, piece := range parts {
		stems = append(stems, stem(piece))
	}
	if len(parts) > 1 {
		stems = append(stems, stem(strings.Join(parts, "")))
	}
	return stems
}

// pieces splits snake_case, camelCase, HTTPServer and shard7. It leaves a hash whole.
func pieces(word string) []string {
	const mostDigitSeams = 2
	if digitSeams(word) > mostDigitSeams && !strings.Contains(word, "_") {
		return []string{word}
	}
	var found []string
	for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' }) {
		start, previous := 0, rune(0)
		for at, r := range run {
			next, _ := utf8.DecodeRuneInString(run[at+utf8.RuneLen(r):])
			startsWord := unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsLower(next))
			if at > 0 && (startsWord || unicode.IsDigit(r) != unicode.IsDigit(previous)) {
				found, start = append(found, run[start:at]), at
			}
			previous = r
		}
		found = append(found, run[start:])
	}
	return found
}

func digitSeams(word string) (seams int) {
	isDigit := func(at int) bool { return word[at] >= '0' && word[at] <= '9' }
	for at := 1; at < len(word); at++ {
		if isDigit(at) != isDigit(at-1) {
			seams++
		}
	}
	return seams
}

type class uint8

const (
	separator class = iota
	letter
	// unspaced is a character of a script that sets no spaces between its words, or joins its endings to them.
	unspaced
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range rune(utf8.RuneSelf) {
		classes[r] = lookUpClass(r)
	}
	return classes
}()

func classOf(r rune) class {
	if r < utf8.RuneSelf {
		return asciiClasses[r]
	}
	return lookUpClass(r)
}

func lookUpClass(r rune) class {
	const longVowel = 'ー'
	switch {
	case r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return letter
	}
	return separator
}

// words yields each word and where it starts. A script without spaces gives every pair of characters.
func words(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		start, current, paired := 0, separator, false
		previous := 0
		for at, r := range text {
			next := classOf(r)
			if next == unspaced && current == unspaced {
				if !yield(text[previous:at+utf8.RuneLen(r)], previous) {
					return
				}
				paired = true
			} else if next != current || at-start >= longestWord {
				if current != separator && !paired && !yield(text[start:at], start) {
					return
				}
				start, current, paired = at, next, false
			}
			previous = at
		}
		if current != separator && !paired {
			yield(text[start:], start)
		}
	}
}
