package agent

import (
	"regexp"
	"slices"
	"strings"

	"condenser/internal/agent/profile"
)

var pattern = profile.Pattern

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func head(text string, length int) string { return text[:min(len(text), length)] }

func tail(text string, length int) string { return text[max(0, len(text)-length):] }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// wordsOf splits a name such as mcp__mail__sendMessage into its words, in lower case.
func wordsOf(name string) []string {
	var words []string
	start := 0
	for at := 0; at <= len(name); at++ {
		isSeparator := at == len(name) || strings.IndexByte("_-.: /", name[at]) >= 0
		startsWord := !isSeparator && at > 0 && isUpper(name[at]) && !isUpper(name[at-1])
		if (isSeparator || startsWord) && at > start {
			words = append(words, strings.ToLower(name[start:at]))
			start = at
		}
		if isSeparator {
			start = at + 1
		}
	}
	return words
}

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
