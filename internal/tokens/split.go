package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of the character classes that o200k_base's pattern tells apart.
type class uint8

const (
	upper   class = 1 << iota // may open a word; caseless letters and marks are both upper and lower
	lower                     // may close a word
	digit                     // any number
	blank                     // white space within a line
	newline                   // CR and LF
	symbol                    // all else, and marks too
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classify(rune(r))
	}
	return classes
}()

func classify(r rune) class {
	switch {
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r), unicode.IsTitle(r):
		return upper
	case unicode.IsLetter(r):
		return upper | lower
	case unicode.IsMark(r):
		return upper | lower | symbol
	case unicode.IsNumber(r):
		return digit
	case r == '\r', r == '\n':
		return newline
	case unicode.IsSpace(r):
		return blank
	}
	return symbol
}

// classAt returns the class and size of the rune at an offset, and zeros at the end of the text.
func classAt(text string, offset int) (class, int) {
	if offset >= len(text) {
		return 0, 0
	}
	if b := text[offset]; b < utf8.RuneSelf {
		return asciiClasses[b], 1
	}
	r, size := utf8.DecodeRuneInString(text[offset:])
	return classify(r), size
}

// skip returns the end of the run of runes, from offset on, that belong to one of the classes.
func skip(text string, offset int, classes class) int {
	for offset < len(text) {
		c, size := asciiClasses[text[offset]%utf8.RuneSelf], 1
		if text[offset] >= utf8.RuneSelf {
			c, size = classAt(text, offset)
		}
		if c&classes == 0 {
			break
		}
		offset += size
	}
	return offset
}

// pieceSize returns the size of the first piece of a text that is not empty. It gives what o200k_base's
// pattern would match: a word, up to three digits, symbols, or white space, tried in that order.
func pieceSize(text string) int {
	first, size := classAt(text, 0)
	if first&(upper|lower) != 0 {
		return wordEnd(text, 0)
	}
	if first == digit {
		return digitsEnd(text)
	}
	second, _ := classAt(text, size)
	switch {
	case first != newline && second&(upper|lower) != 0:
		return wordEnd(text, size)
	case first == symbol, text[0] == ' ' && second == symbol:
		end := skip(text, size, symbol)
		for end < len(text) && (text[end] == '\n' || text[end] == '\r' || text[end] == '/') {
			end++
		}
		return end
	}
	return spaceEnd(text)
}

// wordEnd matches upper* lower+, or failing that upper+, and then a contraction.
func wordEnd(text string, offset int) int {
	lastCaseless := 0
	for {
		c, size := classAt(text, offset)
		if c == lower {
			return contractionEnd(text, skip(text, offset, lower))
		}
		if c&upper == 0 {
			break
		}
		if offset += size; c&lower != 0 {
			lastCaseless = offset
		}
	}
	if lastCaseless > 0 {
		offset = lastCaseless
	}
	return contractionEnd(text, offset)
}

func contractionEnd(text string, offset int) int {
	if offset == len(text) || text[offset] != '\'' {
		return offset
	}
	for _, suffix := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if end := offset + len(suffix); end <= len(text) && strings.EqualFold(text[offset:end], suffix) {
			return end
		}
	}
	return offset
}

func digitsEnd(text string) int {
	end := 0
	for range 3 {
		if c, size := classAt(text, end); c == digit {
			end += size
		}
	}
	return end
}

// spaceEnd takes white space up to its last line break. Without one, it leaves the last blank to what follows.
func spaceEnd(text string) int {
	end := skip(text, 0, blank|newline)
	for i := end; i > 0; i-- {
		if text[i-1] == '\n' || text[i-1] == '\r' {
			return i
		}
	}
	if _, last := utf8.DecodeLastRuneInString(text[:end]); end < len(text) && end > last {
		return end - last
	}
	return end
}

// isSeam reports whether a piece ends at an inner offset whatever lies further off, so that the counts
// of the two sides add up to the count of the whole.
func isSeam(text string, offset int) bool {
	if runeStart(text, offset) != offset {
		return false
	}
	r, _ := utf8.DecodeLastRuneInString(text[:offset])
	before := classify(r)
	after, _ := classAt(text, offset)
	switch {
	case before == newline:
		return after&(blank|newline) == 0 && text[offset] != '/'
	case before == blank:
		return false
	case before&symbol != 0:
		return after == blank || after == digit
	case before == digit:
		return after != digit
	}
	return after&(upper|lower) == 0 && text[offset] != '\''
}
