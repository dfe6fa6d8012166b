package excerpt

import (
	"slices"
	"strings"
)

// This file tells a secret value from a word, a placeholder and code.

const (
	shortestKey    = 16
	shortestSecret = 8
)

// emptyWords stand where a value would: constants, and the types of a declaration.
var emptyWords = []string{
	"true", "false", "null", "none", "undefined", "password", "required", "optional", "redacted",
	"string", "bytes", "text", "bool", "boolean", "number", "uint8array",
}

func isPlaceholder(value string) bool {
	return strings.IndexByte("$<{[%*/~", value[0]) >= 0 || strings.HasPrefix(value, "./") || strings.Contains(value, "://") ||
		slices.Contains(emptyWords, strings.ToLower(value))
}

// isSelector reports whether a value reads as code, such as config.oauth2.token.
func isSelector(value string) bool {
	return strings.Contains(value, ".") && !slices.ContainsFunc(strings.Split(value, "."), func(piece string) bool {
		return piece == "" || isDigit(piece[0]) || strings.ContainsAny(piece, "-+/=!@#") || digits(piece) > 2 || isGenerated(piece)
	})
}

// isMixed reports whether a value has both letters and digits.
func isMixed(value string) bool {
	return digits(value) > 0 && strings.ContainsFunc(value, func(r rune) bool { return r < 0x80 && isLetter(byte(r)) })
}

// isGenerated reports whether a value is long, and is not made of words as a name or a path is.
func isGenerated(value string) bool {
	const fewestBoundaries, fewestScraps = 5, 4
	if len(value) < shortestKey || strings.ContainsAny(value, " \t\\") {
		return false
	}
	inWords, inScraps, scraps := 0, 0, 0
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '_' || r == '.' }) {
		for _, word := range wordsOf(run) {
			if readsAsWord(word, run) {
				inWords += len(word)
			} else {
				inScraps, scraps = inScraps+len(word), scraps+1
			}
		}
	}
	isScrappy := scraps >= fewestScraps && 3*inScraps > inWords
	return isScrappy || digitBoundaries(value) >= fewestBoundaries
}

// readsAsWord reports whether a piece of a run of letters can be spoken. Among small letters, a row of capitals is no word.
func readsAsWord(word, run string) bool {
	const shortest = 3
	isOutOfCase := run != strings.ToUpper(run) && strings.Contains(run, strings.ToUpper(word))
	return len(word) >= shortest && strings.ContainsAny(word, "aeiouy") && !isOutOfCase
}

// isAbbreviatedName reports whether a value is short pieces in one case, as conv2d_1_bn_3x3 is. Such a name passes for generated.
func isAbbreviatedName(value string) bool {
	const longestPiece = 11
	pieces := strings.FieldsFunc(value, func(r rune) bool { return r == '_' || r == '.' })
	isInOneCase := value == strings.ToLower(value) || value == strings.ToUpper(value)
	return isInOneCase && !slices.ContainsFunc(pieces, func(piece string) bool { return len(piece) > longestPiece })
}

// digitBoundaries counts the places where a letter and a digit meet.
func digitBoundaries(value string) (count int) {
	for at := 1; at < len(value); at++ {
		if isLetter(value[at-1]) && isDigit(value[at]) || isDigit(value[at-1]) && isLetter(value[at]) {
			count++
		}
	}
	return count
}

// mayBeIdentifier reports whether a generated value may as well be a short hash, a UUID or a file's name.
func mayBeIdentifier(value string) bool {
	const shortestHexKey, dashesOfUUID = 32, 4
	isShortHash := len(value) < shortestHexKey && isHex(value)
	return isShortHash || strings.Count(value, "-") >= dashesOfUUID || isFileName(value)
}

func isHex(value string) bool { return strings.Trim(value, "0123456789abcdef") == "" }

func isFileName(value string) bool {
	const longestExtension = 5
	return strings.Contains(value[max(0, len(value)-longestExtension-1):], ".")
}

func digits(value string) (count int) {
	for i := range len(value) {
		if isDigit(value[i]) {
			count++
		}
	}
	return count
}
