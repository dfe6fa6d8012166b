package agent

import (
	"regexp"
	"strings"
	"sync"
)

// A search looks for the profiles' wordings in a text. A regular expression is slow at that, so each is tried
// only on a text that holds the plain words with which it starts.
type search []struct {
	words string
	*regexp.Regexp
}

// newSearch puts each expression between two others, and compiles them when they are first used.
func newSearch(before string, expressions []string, after string) func() search {
	return sync.OnceValue(func() search {
		s := make(search, len(expressions))
		for i, expression := range expressions {
			s[i].words, _ = regexp.MustCompile(strings.TrimPrefix(strings.TrimPrefix(expression, `\A`), "^")).LiteralPrefix()
			s[i].Regexp = regexp.MustCompile(before + expression + after)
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
