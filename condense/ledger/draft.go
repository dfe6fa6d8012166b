package ledger

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/condense/prose"
	"condenser/condense/work"
	"condenser/internal/chat"
)

// Scope says what a condensed message stands for.
type Scope struct {
	// Dropped holds lines that the user doesn't want to see again.
	Dropped []string
	// Cut is the first message kept, and Trimmed the kept ones that lose some of their text.
	Cut     int
	Trimmed map[int]*chat.Message
	// Unseen names the messages that lose text before the model has seen them.
	Unseen string
	// Pins are worded by PinnedNote and PinnedMessage. Pinned holds the messages among them.
	Pins              []string
	Pinned            map[int]bool
	Narrative         Narrative
	Focus, RecallHint string
	// IsHandover says that the message is all that a new session gets of the history.
	IsHandover bool
}

// A draft is a condensed message in the making.
type draft struct {
	*Record
	Scope
	focus     []string
	wrappings [sections]wrapping
	// items holds each section's, the most needed first. chapters and now are among the narrative's.
	items         [sections][]*item
	chapters, now []*item
	// left is the tokens that may still be spent, and opened the sections that show an item.
	left   int
	opened [sections]bool
	intro  intro
	// picker and quotations are the builtin's, and quoted is the tokens that those take.
	quoted     int
	picker     *digest.Picker
	quotations map[*digest.Passage]*quotation
}

// fillers are the words of a focus that say nothing of its subject.
var fillers = []string{"the", "and", "for", "all", "keep", "focus", "about", "with", "that", "this", "what", "everything", "details"}

// draft gathers all that the message could say.
func (r *Record) draft(scope Scope) *draft {
	d := &draft{Record: r, Scope: scope, wrappings: wrappings, quotations: map[*digest.Passage]*quotation{}}
	d.focus = slices.DeleteFunc(prose.Words(scope.Focus), func(word string) bool { return len(word) < 3 || slices.Contains(fillers, word) })
	d.gatherTurns()
	d.gatherWork()
	d.gatherGuides()
	d.gatherSummary()
	d.gatherNarrative()
	d.gatherLastWords()
	for _, e := range newest(d.news, func(e extract) string { return prose.Opening(e.text) }) {
		d.addQuote(news, "- "+e.Handle+" ", e, excerpt.Line)
	}
	for _, e := range newest(d.relayed, func(e extract) string { return e.text }) {
		d.addQuote(relayed, "["+e.Handle+"] ", e, prose.Quote)
	}
	return d
}

func (d *draft) add(in section, at int, word func(size int) string) *item {
	added := &item{section: in, at: at, word: word}
	d.items[in] = append(d.items[in], added)
	return added
}

// addQuote adds an item that quotes a text after a lead, if the text stands nowhere else in the context.
// Otherwise the item that it returns is never shown.
func (d *draft) addQuote(in section, lead string, e extract, shorten func(text string, size int) string) *item {
	if !d.isFolded(e.At) || e.text == "" {
		return &item{}
	}
	return d.add(in, e.At, func(size int) string { return lead + excerpt.Escape(shorten(e.text, size)) })
}

func (d *draft) isFolded(at int) bool { return at < d.Cut && !d.Pinned[at] }

func (d *draft) inFocus(text string) bool {
	if len(d.focus) == 0 {
		return false
	}
	text = strings.ToLower(text)
	return slices.ContainsFunc(d.focus, func(word string) bool { return strings.Contains(text, word) })
}

// newest returns the last of each set of things that share a key, the latest first.
func newest[T any](all []T, key func(T) string) (kept []T) {
	seen := map[string]bool{}
	for _, one := range slices.Backward(all) {
		if name := key(one); !seen[name] {
			seen[name], kept = true, append(kept, one)
		}
	}
	return kept
}

func (d *draft) gatherWork() {
	for kind, list := range d.work.Lists(func(at int) bool { return at < d.Cut || d.Trimmed[at] != nil }) {
		d.wrappings[sectionOf[kind]].open = list.Heading
		for _, line := range list.Lines {
			added := d.add(sectionOf[kind], line.At, func(size int) string { return wordingAt(line, size) })
			added.minor, added.focused = line.Minor, d.inFocus(wordingAt(line, whole))
		}
	}
}

// wordingAt gives a line its first wording at the size brief, its second at short, and so on.
func wordingAt(line work.Line, size int) string {
	step, _ := slices.BinarySearch([]int{brief, short, medium, long}, size)
	return line.Wordings[min(step, len(line.Wordings)-1)]
}

func (d *draft) gatherGuides() {
	for _, g := range newest(d.guides, func(g *guide) string { return g.key }) {
		// A skill or a command's prompt that an earlier session had done with stays with its host.
		isLeftBehind := g.isOld && g.IsInherited && g.key != thePlan
		if (g.isOld || !g.isCarried) && !isLeftBehind {
			d.addQuote(guides, g.heading(), g.extract, prose.Ends).minor = g.isOld
		}
	}
	governing := slices.DeleteFunc(slices.Clone(d.ruleFiles), func(g *guide) bool { return !d.governs(g.key) })
	for _, g := range newest(governing, func(g *guide) string { return strings.TrimPrefix(d.work.Brief(path.Clean(g.key)), "…/") }) {
		d.addQuote(rules, g.heading(), g.extract, prose.Quote)
	}
}

func (g *guide) heading() string { return "[" + g.Handle + "] " + g.label + ":\n" }

// gatherLastWords offers what the agent said last, for a session that gets no recent messages.
func (d *draft) gatherLastWords() {
	const most = 3
	for _, said := range slices.Backward(d.speeches[max(0, len(d.speeches)-most):]) {
		if d.IsHandover && !said.isGuide {
			d.addQuote(lastWords, "["+said.Handle+"] ", said.extract, prose.Ends)
		}
	}
}

// pinnedAbove stands for a turn of the live request that is among the pins.
const pinnedAbove = "(pinned above)"

// gatherTurns offers each of the human's turns once, however often it was typed.
func (d *draft) gatherTurns() {
	var folded []*turn
	copies := map[string]int{}
	for _, t := range d.turns {
		if t.live && t.At < d.Cut && d.Pinned[t.At] {
			d.add(liveRequest, t.number, func(int) string { return "[" + t.Handle + "] " + pinnedAbove }).turn = t
		} else if d.isFolded(t.At) {
			folded = append(folded, t)
			copies[t.key()]++
		}
	}
	for _, t := range newest(folded, (*turn).key) {
		in := earlierRequests
		if t.live {
			in = liveRequest
		}
		added := d.add(in, t.number, func(size int) string { return d.quoteTurn(t, copies[t.key()], size) })
		added.turn, added.focused = t, d.inFocus(t.text)
	}
	slices.SortStableFunc(d.items[earlierRequests], func(a, b *item) int { return cmp.Compare(b.turn.worth, a.turn.worth) })
}
