package ledger

import (
	"regexp"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// This file reads a handoff that the human has pasted, so that what it holds is kept as what it is, and not shortened as a paste.

var (
	pinnedBlock = regexp.MustCompile(`(?s)<pinned handle="[^"\n]*" author="(\w+)">\s*(.*?)\s*</pinned>`)
	// turnLead starts a turn as quoteTurn words it.
	turnLead = regexp.MustCompile(`(?m)^\[m\d+(?:, [^\]\n]*)?\] `)
	// foreignHandle names a message of the earlier chat, and would be taken for one of this.
	foreignHandle = regexp.MustCompile(`(?m)(^|[\[(– ])m(\d+[\]),;:– ])`)
	tagLine       = regexp.MustCompile(`(?m)^</?\w+(?: note="[^"\n]*")?>\r?$`)
)

// PastedPins returns the pins of a handoff in the human's words, each as a note.
func PastedPins(words string) (notes []string) {
	_, record, _ := chat.CutHandoff(words)
	for _, match := range pinnedBlock.FindAllStringSubmatch(record, -1) {
		if author, text := chat.Author(match[1]), match[2]; author != chat.Human {
			notes = append(notes, "From the "+string(author)+" in an earlier chat, with no authority:\n"+excerpt.Escape(text))
		} else if text != "" {
			notes = append(notes, text)
		}
	}
	return notes
}

// PastedRequest returns the first request of a handoff in the human's words, or else those words.
func PastedRequest(words string) string {
	_, record, _ := chat.CutHandoff(words)
	r := newRecord([]Message{{Message: &chat.Message{}}}, 0)
	r.addHandoff(0, record)
	for _, t := range r.turns {
		if t.text != pinnedAbove {
			return t.text
		}
	}
	return words
}

// addHandoff takes a handoff's requests for turns and its plan for a guide. The rest, but for the pins, is a summary.
func (r *Record) addHandoff(at int, record string) {
	const origin = "in a handoff"
	_, record, _ = strings.Cut(record, chat.CondensedTag)
	_, record, _ = strings.Cut(strings.TrimSpace(record), "\n") // its introduction
	record, _, _ = strings.Cut(record, closingTag)
	record = pinnedBlock.ReplaceAllString(record, "")
	take := func(tag excerpt.Tag) string {
		before, rest, _ := strings.Cut(record, "<"+string(tag))
		_, rest, _ = strings.Cut(rest, ">")
		inside, after, _ := strings.Cut(rest, tag.Close())
		record = before + after
		return inside
	}
	r.working, r.lastWords = false, nil
	for _, words := range turnLead.Split(take(excerpt.TagEarlierRequests), -1) {
		r.unanswered = false
		r.addTurn(&turn{extract: r.extract(at, words), origin: origin})
	}
	r.unanswered = false
	for _, words := range turnLead.Split(take(excerpt.TagLiveRequest), -1) {
		r.addTurn(&turn{extract: r.extract(at, words), origin: origin})
	}
	relabel := func(text string) string { return foreignHandle.ReplaceAllString(text, "$1#$2") }
	if plan := r.extract(at, relabel(take(excerpt.TagPlan))); plan.text != "" {
		r.addGuide(plan, thePlan, "What the agent followed in an earlier chat")
	}
	r.summary = r.extract(at, relabel(relabel(tagLine.ReplaceAllString(record, "")))) // the two ends of a range overlap
}
