package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"condenser/internal/agent/profile"
)

var pattern = profile.Pattern

func wordings(field func(*profile.Results) []string) []string {
	return gather(func(p *profile.Profile) []string { return field(&p.Results) })
}

// anyOf is the pattern that has one field of all profiles as alternatives, between two other expressions.
func anyOf(before string, field func(*profile.Results) []string, after string) func() *regexp.Regexp {
	return pattern(before + strings.Join(wordings(field), "|") + after)
}

// A search looks for wordings anywhere in a text. A regular expression is slow at that, so each is tried
// only on a text that holds the plain words with which it starts.
type search []struct {
	words string
	*regexp.Regexp
}

func searchFor(flags string, field func(*profile.Results) []string, after string) func() search {
	return compileSearch(flags, wordings(field), after)
}

func compileSearch(flags string, expressions []string, after string) func() search {
	return sync.OnceValue(func() search {
		s := make(search, len(expressions))
		for i, expression := range expressions {
			s[i].words, _ = regexp.MustCompile(strings.TrimPrefix(strings.TrimPrefix(expression, `\A`), "^")).LiteralPrefix()
			s[i].Regexp = regexp.MustCompile(flags + expression + after)
		}
		return s
	})
}

// find returns the first wording's match, or its last group if it has any.
func (s search) find(text string) string { return s.match(text, strings.Contains) }

// start is find for wordings that are anchored at the start of the text.
func (s search) start(text string) string { return s.match(text, strings.HasPrefix) }

func (s search) match(text string, mayMatch func(text, words string) bool) string {
	for _, wording := range s {
		if !mayMatch(text, wording.words) {
			continue
		}
		if match := wording.FindStringSubmatch(text); match != nil {
			return match[len(match)-1]
		}
	}
	return ""
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
