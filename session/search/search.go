// Package search ranks texts against one query with BM25, in a single pass and with no index.
//
// Terms match as substrings, without regard to case, so paths, parts of identifiers
// and scripts without spaces need no tokenizer.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	// saturation and lengthWeight are BM25's k1 and b.
	saturation   = 1.2
	lengthWeight = 0.5
	// pieceWeight is the worth of a piece of a term, beside the whole.
	pieceWeight = 0.25
	mostTerms   = 64
	// lead is how many bytes of a passage come before its match.
	lead = 80
)

type term struct {
	text   string
	weight float64
	// texts is how many hold it.
	texts int
}

type match struct {
	at, length int
	counts     []int
}

// Ranking gathers how texts match a query.
type Ranking struct {
	terms        []term
	matches      []match
	texts, bytes int
}

// New returns nil for an empty query.
func New(query string) *Ranking {
	r := &Ranking{}
	add := func(text string, weight float64) {
		if text != "" && len(r.terms) < mostTerms && !slices.ContainsFunc(r.terms, func(t term) bool { return t.text == text }) {
			r.terms = append(r.terms, term{text: text, weight: weight})
		}
	}
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return nil
	}
	add(strings.Trim(strings.Join(words, " "), `"`), 2)
	for _, word := range words {
		add(strings.Trim(word, `"'?!,;:()`), 1)
	}
	for _, word := range words {
		for _, piece := range pieces(word) {
			add(piece, pieceWeight)
		}
	}
	return r
}

// pieces returns a path's file name, and the pairs of characters in a script without spaces.
func pieces(word string) []string {
	var found []string
	if at := strings.LastIndexAny(word, `/\`); at >= 0 {
		found = append(found, word[at+1:])
	}
	unspaced := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	for runes := []rune(word); len(runes) > 1; runes = runes[1:] {
		if unspaced(runes[0]) && unspaced(runes[1]) {
			found = append(found, string(runes[:2]))
		}
	}
	return found
}

// Add takes the next text.
func (r *Ranking) Add(text string) {
	text = strings.ToLower(text)
	counts := make([]int, len(r.terms))
	for i := range r.terms {
		if counts[i] = strings.Count(text, r.terms[i].text); counts[i] > 0 {
			r.terms[i].texts++
		}
	}
	if len(counts) > 0 && slices.Max(counts) > 0 {
		r.matches = append(r.matches, match{r.texts, len(text), counts})
	}
	r.texts, r.bytes = r.texts+1, r.bytes+len(text)
}

func (r *Ranking) worth(t term) float64 {
	return t.weight * math.Log(1+(float64(r.texts-t.texts)+0.5)/(float64(t.texts)+0.5))
}

// Best returns the positions of the best texts, best first; of equals, the newer.
func (r *Ranking) Best(limit int) []int {
	scores := make(map[int]float64, len(r.matches))
	best := make([]int, len(r.matches))
	for i, m := range r.matches {
		norm := saturation * (1 - lengthWeight + lengthWeight*float64(m.length*r.texts)/float64(r.bytes))
		for j, count := range m.counts {
			if count > 0 {
				// The 1 rewards holding a term at all, so that a long output with every term beats a short one with some.
				scores[m.at] += r.worth(r.terms[j]) * (1 + float64(count)/(float64(count)+norm))
			}
		}
		best[i] = m.at
	}
	slices.SortFunc(best, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), b-a) })
	return best[:min(limit, len(best))]
}

// Passage returns the text from just before its most telling match.
func (r *Ranking) Passage(text string) string {
	lower := strings.ToLower(text)
	at, best := 0, 0.0
	for _, t := range r.terms {
		if found := strings.Index(lower, t.text); found >= 0 && r.worth(t) > best {
			at, best = found, r.worth(t)
		}
	}
	if at <= lead {
		return text
	}
	// Lowering keeps the count of characters, but not always of bytes.
	skip := len([]rune(lower[:at-lead]))
	return "…" + string([]rune(text)[skip:])
}
