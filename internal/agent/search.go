package agent

import (
	"regexp"
	"strings"
	"sync"

	"condenser/internal/agent/profile"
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

// find returns the match of the first of the profiles' patterns for a wording, or its last group if it has any.
func (r *Reader) find(kind *profile.Wording, text string) string {
	compiled := r.results[kind]
	if compiled == nil {
		return ""
	}
	mayMatch := strings.Contains
	if strings.HasSuffix(kind.Before, "^") {
		mayMatch = strings.HasPrefix
	}
	for _, wording := range compiled() {
		if !mayMatch(text, wording.words) {
			continue
		}
		if match := wording.FindStringSubmatch(text); match != nil {
			return match[len(match)-1]
		}
	}
	return ""
}
