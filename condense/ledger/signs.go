package ledger

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"condenser/condense/excerpt"
	"condenser/condense/names"
)

// A sign is something about a sentence that bears on whether a reader will need it.
type sign struct {
	// weight is what each unit of the measure adds to the log of the chance.
	weight  float64
	measure func(*sentence) float64
}

// The weights are rounded from a regression on model-written questions about real conversations: see docs/ledger.md.
var (
	sourceWeights = [sources]float64{answer: 0.35, remark: -0.1, ownSummary: 1.85, report: -0.6, badOutput: -0.1, workOutput: -0.4, lookOutput: -1.1}

	// commonSigns hold for every source.
	commonSigns = []sign{
		// A text has its verdict at the start or the end.
		{-0.3, func(s *sentence) float64 { return damped(s.before) }},
		{-0.2, func(s *sentence) float64 { return damped(s.after) }},
		{0.4, func(s *sentence) float64 { return math.Log(s.roughTokens() + 2) }},
		{0.3, func(s *sentence) float64 { return math.Log(s.worth) }},
		{0.35, func(s *sentence) float64 { return fading(s.of.turnsSince) }},
		{0.5, holds("`")},
		{0.35, holds("**")},
		{0.45, whether(hasFigure)},
		{0.5, whether(hasReference)},
		{0.55, whether(excerpt.IsError)},
		{0.7, whether(names.Declares)},
		{0.15, whether(givesReason)},
		// A lead-in leaves the facts to what follows. Long paths and punctuation take tokens, and say little.
		{-0.5, whether(isLeadIn)},
		{-0.3, func(s *sentence) float64 { return damped(strings.Count(s.text, "/")) }},
		{1, letterShare},
	}

	// spokenSigns are for the agent's own words.
	spokenSigns = []sign{
		// The last word on a subject is the one that still holds, however long ago it was said.
		{1.15, func(s *sentence) float64 {
			return s.share(func(t *term) float64 { return one(t.lastSaid <= s.of.order) })
		}},
		{0.5, func(s *sentence) float64 { return one(s.of.followsWork) }},
		{0.4, func(s *sentence) float64 { return fading(s.of.remarksSince) }},
	}

	// excerptSigns are for edits, output and reports, where what counts is what the agent also spoke of.
	excerptSigns = []sign{
		{0.8, func(s *sentence) float64 { return s.share(func(t *term) float64 { return one(t.isSaid()) }) }},
		{0.3, func(s *sentence) float64 { return damped(s.saidNames()) }},
		{0.85, func(s *sentence) float64 { return names.Freshness(s.of.callsSince) }},
		{0.4, func(s *sentence) float64 { return one(s.of.isLastEdit) }},
		{0.45, func(s *sentence) float64 { return one(s.of.source == written && isComment(s.text)) }},
	}
)

// chanceOf is in proportion to how likely a reader is to need a sentence.
func chanceOf(s *sentence) float64 {
	own := spokenSigns
	if s.of.source.isExcerpted() {
		own = excerptSigns
	}
	return math.Exp(sourceWeights[s.of.source] + sumOf(commonSigns, s) + sumOf(own, s))
}

func sumOf(signs []sign, s *sentence) float64 {
	sum := 0.0
	for _, sign := range signs {
		sum += sign.weight * sign.measure(s)
	}
	return sum
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func damped(count int) float64 { return math.Log1p(float64(count)) }

func fading(since int) float64 { return 1 / float64(1+since) }

func whether(test func(string) bool) func(*sentence) float64 {
	return func(s *sentence) float64 { return one(test(s.text)) }
}

func holds(mark string) func(*sentence) float64 {
	return whether(func(text string) bool { return strings.Contains(text, mark) })
}

// hasFigure passes over the number of a list's item.
func hasFigure(text string) bool {
	return strings.ContainsAny(strings.TrimLeft(text, "0123456789.)#*-| "), "0123456789")
}

var numberSign = regexp.MustCompile(`#\d`)

func hasReference(text string) bool {
	return strings.Contains(text, "://") || (strings.Contains(text, "#") && numberSign.MatchString(text))
}

func isLeadIn(text string) bool { return strings.HasSuffix(strings.TrimRight(text, "*"), ":") }

func isComment(text string) bool {
	return strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#") || strings.HasPrefix(text, "* ")
}

// reasonWords make a sentence somewhat likelier to be quoted.
var reasonWords = []string{"because", "instead", "rather than", "since ", " so ", "cause", "the issue", "the problem", "decid", "recommend"}

func givesReason(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(reasonWords, func(word string) bool { return strings.Contains(text, word) })
}

func letterShare(s *sentence) float64 {
	letters := 0
	for _, r := range s.text {
		if r == ' ' || !isNoLetter(r) {
			letters++
		}
	}
	return float64(letters) / float64(utf8.RuneCountInString(s.text))
}

// saidNames counts the sentence's names that the agent spoke of.
func (s *sentence) saidNames() int {
	count := 0
	for name := range names.In(s.text) {
		if slices.ContainsFunc(s.terms, func(t *term) bool { return t.text == name && t.isSaid() }) {
			count++
		}
	}
	return count
}
