// Package digest is the builtin summarizer. It picks the sentences that a reader is likeliest to need, each for what it
// adds to those before it. So a decision made once, long ago, outranks a recent repetition. It is pure, and has no locks.
package digest

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"condenser/condense/prose"
)

// Source is a kind of text to quote from.
type Source uint8

const (
	// An Answer ends the agent's turn, and a Remark stands between its calls.
	Answer Source = iota
	Remark
	// A Report is another agent's, and Written the lines of an edit.
	Report
	Written
	// Output is of a call that did work, and Looked of one that only looked around.
	Output
	Looked
)

// IsSaid reports whether the agent itself said it.
func (s Source) IsSaid() bool { return s <= Remark }

func (s Source) isProse() bool { return s <= Report }

// Passage is a redacted text to quote from.
type Passage struct {
	Source Source
	// At is the index of its message, and Lead says where it is from, as "m12 `go test ./...` → exit 1" or "m7 edit of cart.go" do.
	At   int
	Lead string
	Text string
	// IsTakenUp says that the live request answers it, and can't be understood without it.
	IsTakenUp bool
}

// Sentence is a piece of a passage that may be quoted.
type Sentence struct {
	Of    *Passage
	piece prose.Piece
	text  string
	// under holds the pieces without which it would be misread, such as its heading.
	under []prose.Piece
	// depth is how many sentences stand between it and the nearer end of its passage.
	depth int
	terms []*term
	// appeal is its value while none of its terms has been shown.
	appeal float64
}

// A term is a word, name or figure.
type term struct {
	id int
	// uses counts the sentences that hold it.
	uses   int
	rarity float64
}

// Pool holds the sentences of a history.
type Pool struct {
	sentences []*Sentence
	terms     map[string]*term
	// end is the index of the last message.
	end int
}

// NewPool splits and rates passages, which are in order. No rating depends on which of them are then quoted.
func NewPool(passages []*Passage) *Pool {
	pool := &Pool{terms: map[string]*term{}}
	reach := seenReach
	for _, p := range slices.Backward(passages) {
		if p.Source.IsSaid() || reach > 0 {
			pool.add(p)
		}
		if !p.Source.IsSaid() {
			reach -= len(p.Text)
		}
	}
	for _, t := range pool.terms {
		t.rarity = math.Log1p(float64(len(pool.sentences)) / float64(t.uses))
	}
	for _, s := range pool.sentences {
		s.appeal = pool.appealOf(s)
	}
	return pool
}

// These bound the time: the bytes of the newest edits and output that are read, and of each.
const seenReach, longestSeen, longestOutput = 400 << 10, 32 << 10, 8 << 10

func (pool *Pool) add(p *Passage) {
	switch p.Source {
	case Report, Written:
		p.Text = endsOf(p.Text, longestSeen)
	case Output, Looked:
		p.Text = endsOf(p.Text, longestOutput)
	}
	pool.end = max(pool.end, p.At)
	for _, s := range sentencesOf(p) {
		for _, word := range termsOf(s.text) {
			t := pool.terms[word]
			if t == nil {
				t = &term{id: len(pool.terms)}
				pool.terms[word] = t
			}
			t.uses++
			s.terms = append(s.terms, t)
		}
		pool.sentences = append(pool.sentences, s)
	}
}

// endsOf keeps the whole lines at both ends of a text, within a number of bytes.
func endsOf(text string, size int) string {
	if len(text) <= size {
		return text
	}
	head, tail := text[:size/2], text[len(text)-size/2:]
	_, tail, _ = strings.Cut(tail, "\n")
	return head[:strings.LastIndexByte(head, '\n')+1] + "…\n" + tail
}

// sentencesOf leaves out scraps, what a program repeats with other numbers, and what may be a secret.
func sentencesOf(p *Passage) (sentences []*Sentence) {
	const shortest, shortestHeading = 8, 36
	pieces := unwrapped(p.Text, prose.Pieces(p.Text))
	copies := map[string]int{}
	for _, piece := range pieces {
		copies[prose.Shape(piece.In(p.Text))]++
	}
	var outline outline
	for place, piece := range pieces {
		s := &Sentence{Of: p, piece: piece, text: piece.In(p.Text), depth: min(place, len(pieces)-1-place)}
		if p.Source.isProse() || (p.Source == Written && strings.HasSuffix(p.Lead, ".md")) {
			s.under = outline.place(piece, p.Text)
		}
		isScrap := len(pieces) > 1 && (len(s.text) < shortest || (outline.introduces(piece) && len(s.text) < shortestHeading))
		isUnfit := !p.Source.isProse() && (copies[prose.Shape(s.text)] >= prose.FewestOfALog || mayBeSecret(s.text))
		announcesCall := p.Source == Remark && place == len(pieces)-1 && isLeadIn(s.text)
		if !isScrap && !isUnfit && !announcesCall && saysSomething(s.text, p.Text[piece.End:]) {
			sentences = append(sentences, s)
		}
	}
	return sentences
}

var (
	loneValue  = regexp.MustCompile(`^\W?[\w+@!$%-]+\W?$`)
	namedValue = regexp.MustCompile(`(?i:password|passwd|secret|token|key)\W{0,3}[:=]\W{0,4}[[:alnum:]+/-]{8,}\W{0,3}$`)
)

// mayBeSecret reports a value that redaction has too little to go on for: one on its own, or a plain word under a secret's name.
func mayBeSecret(text string) bool {
	return loneValue.MatchString(text) || (containsAny(strings.ToLower(text), "passw", "secret", "token", "key") && namedValue.MatchString(text))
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
func unwrapped(text string, pieces []prose.Piece) []prose.Piece {
	var joined []prose.Piece
	for _, p := range pieces {
		if last := len(joined) - 1; last >= 0 && p.End-joined[last].Start <= prose.LongestPiece && runsOn(joined[last].In(text), p.In(text)) {
			joined[last].End = p.End
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

// runsOn reports whether a long line of prose stops in mid-sentence, and the next goes on in lower case.
func runsOn(line, next string) bool {
	const shortestWrapped, commentMarks = 50, "/#* "
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(next, commentMarks))
	stopsShort := len(line) >= shortestWrapped && (unicode.IsLetter(last) || last == ',')
	return stopsShort && unicode.IsLower(first) && prose.IsProse(strings.TrimLeft(line, commentMarks))
}

// termsOf returns the distinct words and figures of a text.
func termsOf(text string) []string {
	terms := prose.Words(text)
	for figure := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(figure) > 1 {
			terms = append(terms, figure)
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
