package excerpt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file finds and removes a line that the user drops. In prose, where a line is a paragraph, that is a sentence.

// DroppedLine stands in the place of one.
const DroppedLine = "[dropped by the user]"

var (
	sentenceEnd = regexp.MustCompile(`[.!?]["”’)*]*[ \t]+|[。！？]|\n`)
	// recordLead starts a line of a condensed message: a bullet, a box, handles in brackets, or a source before a bar.
	recordLead = regexp.MustCompile(`^(?:- )?(?:\[[^\]]*\] )?(?:.*? \| )?`)
)

// FindLine returns the whole sentences or lines in which some words stand. They must name one place, though that may be repeated.
func FindLine(text, words string) (string, error) {
	if words = strings.TrimSpace(words); words == "" {
		return "", errors.New("the line is blank: give some of its words")
	}
	bounds := []int{0}
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		bounds = append(bounds, end[1])
	}
	bounds = append(bounds, len(text))
	var found []string
	for from := 0; strings.Contains(text[from:], words); {
		at := from + strings.Index(text[from:], words)
		from = at + len(words)
		first, _ := slices.BinarySearch(bounds, at+1)
		last, _ := slices.BinarySearch(bounds, from)
		line := strings.TrimSpace(text[bounds[first-1]:bounds[last]])
		if line == words {
			return line, nil
		}
		if len(found) < 2 && !slices.Contains(found, line) {
			found = append(found, line)
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("no line has %q: copy the words from it as they are", words)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("several lines have %q, such as %.80q and %.80q: give more of the one that you mean", words, found[0], found[1])
}

// Sentences lists the sentences and lines of a text.
func Sentences(text string) (sentences []string) {
	for sentence := range strings.Lines(sentenceEnd.ReplaceAllString(text, "$0\n")) {
		if sentence = strings.TrimSpace(sentence); sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// Quoted lists the sentences and pieces that a line of a condensed message may have taken from a message, if they are long enough to tell.
func Quoted(line string) (phrases []string) {
	const leastWords, leastBytes = 3, 24
	for row := range strings.Lines(line) {
		for piece := range strings.SplitSeq(sentenceEnd.ReplaceAllString(recordLead.ReplaceAllString(row, ""), "$0…"), "…") {
			if piece = strings.TrimSpace(piece); len(strings.Fields(piece)) >= leastWords || len(piece) >= leastBytes {
				phrases = append(phrases, piece)
			}
		}
	}
	return phrases
}

// WithoutLines puts DroppedLine in the place of each of the lines, wherever it doesn't start or end inside a word.
func WithoutLines(text string, lines []string) string {
	for _, line := range lines {
		if line == "" || !strings.Contains(text, line) {
			continue
		}
		pieces := strings.Split(text, line)
		var out strings.Builder
		for at, piece := range pieces[:len(pieces)-1] {
			if out.WriteString(piece); joinsWord(piece, line) || joinsWord(line, pieces[at+1]) {
				out.WriteString(line)
			} else {
				out.WriteString(DroppedLine)
			}
		}
		text = out.String() + pieces[len(pieces)-1]
	}
	return text
}

func joinsWord(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	isWord := func(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	return isWord(last) && isWord(first)
}

// Echoes reports whether a title was made from a text: the text holds it, or one of its words of letters and digits.
func Echoes(title, text string) bool {
	title, text = strings.TrimSuffix(title, "…"), strings.Join(strings.Fields(text), " ")
	isTelling := func(word string) bool { return isToken(word) && strings.Contains(text, word) }
	return strings.Contains(text, title) || slices.ContainsFunc(tokensIn(title), isTelling)
}

// Secrets lists the words of a text that Redact takes out. If there is none, a few long words of letters and digits may be what it missed.
func Secrets(text string) (secrets []string) {
	const leastBytes, mostGuesses = 6, 3
	redacted := Redact(text)
	if redacted == text {
		guesses := slices.DeleteFunc(tokensIn(text), func(word string) bool { return !isToken(word) || len(word) < 2*leastBytes })
		if guesses = slices.Compact(slices.Sorted(slices.Values(guesses))); len(guesses) <= mostGuesses {
			return guesses
		}
		return nil
	}
	left := map[string]bool{}
	for _, word := range tokensIn(redacted) {
		left[word] = true
	}
	for _, word := range tokensIn(text) {
		if len(word) >= leastBytes && !left[word] && (isToken(word) || len(word) >= 2*leastBytes) {
			secrets, left[word] = append(secrets, word), true
		}
	}
	return secrets
}

// tokensIn lists the runs of characters that no JSON escapes.
func tokensIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r >= utf8.RuneSelf || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_')
	})
}

func isToken(word string) bool {
	return len(word) > 4 && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
}

// IsTelling reports whether a text is unlikely to be written twice by chance: it is long, or has a word of letters and digits.
func IsTelling(text string) bool {
	const leastBytes = 32
	return len(text) >= leastBytes || slices.ContainsFunc(tokensIn(text), isToken)
}

// LongestWord returns the longest run of characters that JSON never escapes, so it can be searched for in stored JSON. It may be empty.
func LongestWord(text string) string {
	return slices.MaxFunc(append(tokensIn(text), ""), func(a, b string) int { return len(a) - len(b) })
}
