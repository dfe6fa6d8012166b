package ledger

import (
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/condense/names"
)

// A sentence is a piece of a passage that the digest may quote.
type sentence struct {
	piece
	of   *passage
	text string
	// before and after count the passage's other pieces.
	before, after int
	terms         []*term
	// under holds the pieces without which it would be misread, such as its heading.
	under []piece
	// worth is the sum of its terms' worths, and chance how likely someone is to need it.
	worth, chance float64
}

// A term is a word, name or figure.
type term struct {
	text string
	id   int
	// uses counts the agent's sentences that hold it, and lastSaid is the order of the last. worth falls with the uses.
	uses, lastSaid int
	worth          float64
}

func (t *term) isSaid() bool { return t.uses > 0 }

// split finds a passage's sentences.
func (p *passage) split() {
	const shortest, shortestHeading = 8, 36
	pieces := unwrapped(p.text, piecesOf(p.text))
	var outline outline
	for place, piece := range pieces {
		s := &sentence{piece: piece, of: p, text: piece.in(p.text), before: place, after: len(pieces) - 1 - place}
		least := shortest
		if p.source.isProse() || (p.source == written && path.Ext(p.key) == ".md") {
			s.under = outline.place(piece, p.text)
		}
		if outline.introduces(piece) {
			least = shortestHeading
		}
		isScrap := len(s.text) < least && len(pieces) > 1
		if !isScrap && saysSomething(s.text, p.text[piece.end:]) {
			p.sentences = append(p.sentences, s)
		}
	}
}

// saysSomething is false for mere punctuation, a code fence, a tag on its own, and the head of a table.
func saysSomething(text, following string) bool {
	const ruleReach = 16
	following = following[:min(len(following), ruleReach)]
	isTag := text[0] == '<' && strings.IndexByte(text, '>') == len(text)-1
	isTableHead := text[0] == '|' && strings.HasPrefix(strings.TrimLeft(following, "\r\n| :"), "--")
	return strings.ContainsFunc(text, unicode.IsLetter) && !strings.HasPrefix(text, "```") && !isTag && !isTableHead
}

// unwrapped joins the lines of a sentence that was wrapped, as those of a comment are.
func unwrapped(text string, pieces []piece) []piece {
	var joined []piece
	for _, p := range pieces {
		if last := len(joined) - 1; last >= 0 && p.end-joined[last].start <= longestPiece && runsOn(joined[last].in(text), p.in(text)) {
			joined[last].end = p.end
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

// runsOn reports whether a long line of prose stops in mid-sentence, and the next goes on in lower case.
func runsOn(line, next string) bool {
	const shortestWrapped, commentMarks = 50, "/#* "
	next = strings.TrimLeft(next, commentMarks)
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(next)
	stopsShort := len(line) >= shortestWrapped && (unicode.IsLetter(last) || last == ',')
	return stopsShort && unicode.IsLower(first) && isProse(strings.TrimLeft(line, commentMarks))
}

// rateSentences gives each sentence its chance. All of the history counts, so the chances don't depend on the cut.
func rateSentences(passages []*passage) vocabulary {
	var all []*sentence
	for _, p := range passages {
		if p != nil {
			all = append(all, p.sentences...)
		}
	}
	known, spoken := vocabulary{}, 1
	for _, s := range all {
		s.terms = known.termsIn(s.text)
		if s.of.source.isExcerpted() {
			continue
		}
		spoken++
		for _, t := range s.terms {
			t.uses, t.lastSaid = t.uses+1, s.of.order
		}
	}
	for _, t := range known {
		t.worth = math.Log1p(float64(spoken) / float64(t.uses+1))
	}
	for _, s := range all {
		for _, t := range s.terms {
			s.worth += t.worth
		}
		s.chance = chanceOf(s)
	}
	return known
}

// share is the mean of a measure over the sentence's terms, by their worth.
func (s *sentence) share(measure func(*term) float64) float64 {
	sum := 0.0
	for _, t := range s.terms {
		sum += t.worth * measure(t)
	}
	return sum / s.worth
}

// roughTokens spares counting, since most sentences are never quoted.
func (s *sentence) roughTokens() float64 {
	return float64(len(s.text)) / bytesPerToken
}

const bytesPerToken = 4

// roughCost adds the sentence's gap, and its part of its heading and of the words that say where it is from.
func (s *sentence) roughCost() float64 {
	const spokenOverhead, excerptOverhead, headingShare = 4, 8, 0.35
	cost := s.roughTokens()
	for _, heading := range s.under {
		cost += headingShare * float64(heading.end-heading.start) / bytesPerToken
	}
	if s.of.source.isExcerpted() {
		return cost + excerptOverhead
	}
	return cost + spokenOverhead
}

// A vocabulary holds each term once.
type vocabulary map[string]*term

func (v vocabulary) termsIn(text string) []*term {
	var found []*term
	for _, word := range termsOf(text) {
		if v[word] == nil {
			v[word] = &term{text: word, id: len(v)}
		}
		found = append(found, v[word])
	}
	return found
}

// termsOf returns the distinct words, names and figures of a text, sorted.
func termsOf(text string) []string {
	terms := slices.AppendSeq(wordsOf(text), names.In(text))
	for figure := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(figure) > 1 {
			terms = append(terms, figure)
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
