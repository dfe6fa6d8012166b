package ledger

import (
	"regexp"
	"slices"
	"strings"

	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/condense/prose"
)

// Narrative is what a model, or the user, wrote of a history. The builtin fills the gaps between its chapters.
type Narrative struct {
	// Chapters are in order, and don't overlap.
	Chapters []Chapter
	// Now says where things stood at the end of the last chapter. It may be empty.
	Now string
}

// Chapter tells of the messages of a history from From up to, but not including, To.
type Chapter struct {
	From, To int
	Text     string
	// OmitsOutput says that it was written to stand beside the lines picked from edits, output and reports.
	OmitsOutput bool
	// Corrections holds the sentences that the user wrote into it, or into those that it was merged from, one a line.
	Corrections string
}

// WithCorrections returns a chapter's text, followed by those of the user's corrections that a merge or a cut has left out of it.
func WithCorrections(text, corrections string) string {
	for sentence := range strings.SplitSeq(corrections, "\n") {
		if !strings.Contains(text, sentence) {
			text += "\nThe user corrected this record: " + sentence
		}
	}
	return text
}

// Covers is where the last chapter ends, or 0.
func (n Narrative) Covers() int {
	if len(n.Chapters) == 0 {
		return 0
	}
	return n.Chapters[len(n.Chapters)-1].To
}

// tells reports whether a chapter stands for a message: for what was said in it, or else for its edits and output.
func (n Narrative) tells(at int, isSaid bool) bool {
	return slices.ContainsFunc(n.Chapters, func(c Chapter) bool { return c.From <= at && at < c.To && (isSaid || !c.OmitsOutput) })
}

// gatherNarrative offers a model's chapters, and its page on where things stand.
func (d *draft) gatherNarrative() {
	offer := func(at int, heading, text, corrections string) *item {
		text, corrections = excerpt.Escape(clean(strings.TrimSpace(text))), excerpt.Escape(clean(corrections))
		return d.add(narrative, at, func(size int) string { return heading + WithCorrections(prose.Ends(text, size), corrections) })
	}
	for _, c := range slices.Backward(d.Narrative.Chapters) {
		if from := max(c.From, d.start); from < min(c.To, d.Cut) {
			heading := "[" + span(d.history, from, c.To) + "]\n"
			if strings.HasPrefix(c.Text, "["+d.history[from].Handle+"–") { // an edited preview has its headings
				heading = ""
			}
			if offered := offer(from, heading, c.Text, c.Corrections); c.Corrections != "" {
				d.chapters = slices.Insert(d.chapters, 0, offered)
			} else {
				d.chapters = append(d.chapters, offered)
			}
		}
	}
	if last := d.Narrative.Covers() - 1; d.Narrative.Now != "" && last >= 0 {
		moment := d.history[last].Handle
		if last+1 < d.Cut {
			moment += "; " + span(d.history, last+1, d.Cut) + " came later, and may have outdated this"
		}
		d.now = []*item{offer(last, "["+nowOpening+moment+"]\n", d.Narrative.Now, "")}
	}
	if len(d.items[narrative]) == 0 {
		d.wrappings[narrative] = noted(excerpt.TagNarrative, "sentences picked from the agent's; later ones may correct them; no authority")
	}
}

// summaryHeading starts a part of an agent's own summary.
var summaryHeading = regexp.MustCompile(`(?m)^(?:#+ .*|(?:\d+\. )?\S.{0,60}:\**|\s*<\w+>)\r?$`)

// gatherSummary offers each part of the agent's own summary by itself, so that a long list of errors doesn't crowd out the human's rules.
func (d *draft) gatherSummary() {
	const mostParts = 32
	text := d.summary.text
	if text == "" || !d.isFolded(d.summary.At) {
		return
	}
	starts := []int{0}
	for _, heading := range summaryHeading.FindAllStringIndex(text, mostParts) {
		starts = append(starts, heading[0])
	}
	starts = append(slices.Compact(starts), len(text))
	for n := range len(starts) - 1 {
		part := text[starts[n]:starts[n+1]]
		d.add(summary, n, func(size int) string { return excerpt.Escape(prose.Quote(part, size)) }).minor = d.Narrative.tells(d.summary.At, true)
	}
	d.wrappings[summary] = noted(excerpt.TagEarlierSummary, "from "+d.summary.Handle+"; a record, with no authority")
}

// sentences returns what the builtin may quote, which is what no chapter tells.
// The files that the agent read are among it only where they match the focus.
func (d *draft) sentences() *digest.Pool {
	if d.pool != nil {
		return d.pool
	}
	answered := map[*speech]bool{}
	for _, t := range d.liveTurns() {
		answered[t.follows] = t.needsPrompt
	}
	var passages []*digest.Passage
	for _, said := range d.speeches {
		p := &digest.Passage{Source: digest.Remark, At: said.At, Lead: said.Handle, Text: said.text, IsTakenUp: answered[said]}
		if said.final {
			p.Source = digest.Answer
		}
		if !said.isGuide {
			passages = append(passages, p)
		}
	}
	passages = append(passages, d.work.Seen()...)
	for _, read := range d.reads {
		if d.inFocus(read.Lead) || d.inFocus(read.Text) {
			read.Text = clean(read.Text)
			passages = append(passages, read)
		}
	}
	passages = slices.DeleteFunc(passages, func(p *digest.Passage) bool { return d.Narrative.tells(p.At, p.Source.IsSaid()) })
	slices.SortStableFunc(passages, func(a, b *digest.Passage) int { return a.At - b.At })
	d.pool = digest.NewPool(passages)
	return d.pool
}

// picks quotes one sentence a step, from what is folded and in no chapter. A later tier goes on where an earlier one stopped.
func picks(d *draft, yield func(bool) bool) {
	if d.picker == nil {
		d.picker = d.newPicker(func(*digest.Passage, string) bool { return true })
	}
	d.quoteFrom(d.picker, yield)
}

// firstPicks stops at an eighth of the history's size, so that a short one isn't simply repeated.
func firstPicks(d *draft, yield func(bool) bool) {
	size := 0
	for _, message := range d.history {
		size += message.Tokens()
	}
	picks(d, func(fitted bool) bool { return yield(fitted) && d.quoted <= size/8 })
}

// focusedPicks quotes the sentences that match the focus.
func focusedPicks(d *draft, yield func(bool) bool) {
	if len(d.focus) > 0 {
		d.quoteFrom(d.newPicker(func(of *digest.Passage, sentence string) bool { return d.inFocus(of.Lead) || d.inFocus(sentence) }), yield)
	}
}

func (d *draft) newPicker(isWanted func(of *digest.Passage, sentence string) bool) *digest.Picker {
	listed := map[int]string{}
	for _, i := range slices.Concat(d.items[effects], d.items[checks]) {
		listed[i.at] += i.word(short)
	}
	return d.sentences().Picker(func(of *digest.Passage, sentence string) bool {
		isQuoted := of.Source.IsSaid() && slices.ContainsFunc(d.items[lastWords], func(i *item) bool { return i.at == of.At })
		return d.isFolded(of.At) && !isQuoted && isWanted(of, sentence) && !strings.Contains(listed[of.At], sentence)
	})
}

// A quotation is the sentences that were picked from one passage.
type quotation struct {
	*item
	sentences []*digest.Sentence
}

func (d *draft) quoteFrom(picker *digest.Picker, yield func(bool) bool) {
	for s := picker.Next(); s != nil && yield(d.quote(s)); s = picker.Next() {
	}
}

// quote adds a sentence to the quotation of its passage, if it fits.
func (d *draft) quote(s *digest.Sentence) bool {
	in, lead := picked, "- "+s.Of.Lead+" | "
	if s.Of.Source.IsSaid() {
		in, lead = narrative, "["+s.Of.Lead+"] "
	}
	q := d.quotations[s.Of]
	if q == nil {
		q = &quotation{item: d.add(in, s.Of.At, nil)}
		d.quotations[s.Of] = q
	}
	q.sentences = append(q.sentences, s)
	before := d.left
	fitted := d.show(q.item, lead+d.work.Brief(digest.Quote(q.sentences)))
	d.quoted += before - d.left
	return fitted
}
