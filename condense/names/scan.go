// Package names finds what a model cannot guess (file names, identifiers, hashes) and ranks it by how likely
// the agent is to need it again. It is pure, and has no locks: a Set or an Index is for one goroutine.
package names

import (
	"iter"
	"strings"
)

const (
	shortest = 6
	longest  = 80
	// longestExtension also admits short fields, as in config.port.
	longestExtension = 4
	shortestHash     = 7
	longestHash      = 40
)

const (
	lower = 1 << iota
	upper
	digit
	underscore
	notHex
)

// classes is zero for a byte that is no part of a word.
var classes = func() (table [256]uint8) {
	for c := range 26 {
		table['a'+c], table['A'+c] = lower, upper|notHex
		if c >= 6 {
			table['a'+c] |= notHex
		}
	}
	for c := range 10 {
		table['0'+c] = digit
	}
	table['_'] = underscore | notHex
	return table
}()

// In yields each name in text, as often as it stands there.
func In(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range placesIn(text) {
			if !yield(name) {
				return
			}
		}
	}
}

// placesIn is In, with the offset of each name.
func placesIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); {
			if classes[text[at]] == 0 || isEscapeLetter(text, at) {
				at++
				continue
			}
			end := at
			for end < len(text) && (classes[text[end]] != 0 || text[end] == '-') {
				end++
			}
			dotted := extension(text, end)
			if dotted > end && hasNameLength(text[at:dotted]) && !yield(at, text[at:dotted]) {
				return
			}
			if end-at >= shortest {
				for word := range strings.SplitSeq(text[at:end], "-") {
					isName := hasNameLength(word) && (isCompound(word) || isHash(word))
					if isName && !yield(at, word) {
						return
					}
					at += len(word) + 1
				}
			}
			at = end
		}
	}
}

func hasNameLength(word string) bool { return len(word) >= shortest && len(word) <= longest }

// isEscapeLetter tells the n of a line break in quoted JSON from the start of a Windows folder such as \node_modules.
func isEscapeLetter(text string, at int) bool {
	return at > 0 && text[at-1] == '\\' && (text[at] == 'n' || text[at] == 't') &&
		(at+1 < len(text) && classes[text[at+1]]&upper != 0 || at >= 3 && text[at-3] == '\\')
}

// extension returns the end of the extension at text[at:], or at if there is none.
func extension(text string, at int) int {
	if at == len(text) || text[at] != '.' {
		return at
	}
	end := at + 1
	for end < len(text) && classes[text[end]]&lower != 0 {
		end++
	}
	if size := end - at - 1; size == 0 || size > longestExtension {
		return at
	}
	if end < len(text) && (classes[text[end]] != 0 || text[end] == '(' || text[end] == '.' && end+1 < len(text) && classes[text[end+1]] != 0) {
		return at
	}
	return end
}

// isCompound reports whether a word is in camelCase or snake_case.
func isCompound(word string) bool {
	for i := 1; i < len(word); i++ {
		before, here := classes[word[i-1]], classes[word[i]]
		if before&lower != 0 && here&upper != 0 ||
			here&underscore != 0 && before&(lower|upper) != 0 && i+1 < len(word) && classes[word[i+1]]&(lower|upper) != 0 {
			return true
		}
	}
	return false
}

func isHash(word string) bool {
	for i := range len(word) {
		if classes[word[i]]&notHex != 0 {
			return false
		}
	}
	return len(word) >= shortestHash && len(word) <= longestHash
}

// Set is the names that stand in some texts.
type Set map[string]bool

// Add notes the names in text.
func (s Set) Add(text string) {
	for name := range In(text) {
		s[name] = true
	}
}
