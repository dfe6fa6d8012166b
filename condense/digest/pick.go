package digest

import (
	"cmp"
	"container/heap"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/condense/excerpt"
)

// appealOf counts the signs that a reader will need a sentence. All count alike: nothing here is fitted.
func (pool *Pool) appealOf(s *Sentence) float64 {
	const perSign = 1.5
	signs := []bool{
		s.Of.Source.IsSaid(),
		s.Of.Source == Answer,
		s.Of.IsTakenUp,
		s.Of.At*4 >= pool.end*3,
		strings.Contains(s.text, "`") || holdsName(s.text),
		containsAny(s.text, "**", "://", " #"),
		hasFigure(s.text),
		excerpt.IsError(s.text),
		containsAny(s.text, "because", "instead", "rather than") || commentOrDeclaration.MatchString(s.text),
		!isLeadIn(s.text),
	}
	count := 0.0
	for _, holds := range signs {
		if holds {
			count++
		}
	}
	// Most of what a search finds is only where to look next.
	if s.Of.Source == Looked {
		count -= 3
	}
	// A text has its verdict at the start or the end.
	return math.Pow(perSign, count) * s.density() / math.Sqrt(float64(1+s.depth))
}

var commentOrDeclaration = regexp.MustCompile(`^(?://|# |\* |(?:\w+ ){0,2}(?:func|function|def|fn|class|type|struct|interface|enum|const) )`)

func containsAny(text string, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
}

// hasFigure passes over the number of a list's item.
func hasFigure(text string) bool {
	return strings.ContainsAny(strings.TrimLeft(text, "0123456789.)#*-| "), "0123456789")
}

// density is the share of a quotation that is words and figures, and not punctuation, headings or its source.
func (s *Sentence) density() float64 {
	const usualLead = 24
	words := 0
	for _, r := range s.text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			words += utf8.RuneLen(r)
		}
	}
	size := len(s.text) + usualLead
	for _, heading := range s.under {
		size += (heading.End - heading.Start) / 3
	}
	return float64(words) / float64(size)
}

// Picker hands out sentences, the most valuable first.
type Picker struct {
	waiting offers
	quoted  map[string]bool
	// fresh holds, by each term's id, the share of its worth that the sentences so far have not used up. Each halves it.
	fresh []float64
}

type offer struct {
	*Sentence
	value float64
}

// Picker offers the sentences that are wanted.
func (pool *Pool) Picker(isWanted func(of *Passage, sentence string) bool) *Picker {
	p := &Picker{quoted: map[string]bool{}, fresh: slices.Repeat([]float64{1}, len(pool.terms))}
	for _, s := range pool.sentences {
		if isWanted(s.Of, s.text) {
			p.waiting = append(p.waiting, &offer{s, s.appeal})
		}
	}
	heap.Init(&p.waiting)
	return p
}

// Next returns the best sentence that is left, or nil.
func (p *Picker) Next() *Sentence {
	// Values only fall, so one that is still first when reckoned afresh is the best.
	for len(p.waiting) > 0 {
		first := p.waiting[0]
		novelty := p.novelty(first.Sentence)
		first.value = first.appeal * novelty
		if heap.Fix(&p.waiting, 0); p.waiting[0] != first {
			continue
		}
		heap.Pop(&p.waiting)
		const leastNovelty = 0.1
		if !p.quoted[first.text] && (first.Of.Source.IsSaid() || novelty >= leastNovelty) {
			p.quoted[first.text] = true
			for _, t := range first.terms {
				p.fresh[t.id] /= 2
			}
			return first.Sentence
		}
	}
	return nil
}

// novelty is how fresh a sentence's terms are on average, where the rare ones count most.
func (p *Picker) novelty(s *Sentence) float64 {
	fresh, all := 0.0, 0.0
	for _, t := range s.terms {
		fresh, all = fresh+t.rarity*p.fresh[t.id], all+t.rarity
	}
	return fresh / all
}

// offers has the offer of the highest value first, and of two equal ones the later.
type offers []*offer

func (h offers) Len() int      { return len(h) }
func (h offers) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *offers) Push(o any)   { *h = append(*h, o.(*offer)) }

func (h offers) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].value, h[j].value), h[i].Of.At-h[j].Of.At) > 0
}

func (h *offers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
