package search

import "slices"

// This file credits a passage with the text around it. An answer seldom repeats its question:
// it comes after the messages that name its subject, and often ends the turn that did.

// What a passage gains from the terms that it lacks.
const (
	// restWeight is for those in the rest of its message, if that was said and not dumped.
	restWeight = 0.8
	// neighbourWeight is for those that its message lacks too, but the one before or after has.
	neighbourWeight = 0.3
	// requestWeight is for those of the human's turn, if it is the reply that ends that turn.
	requestWeight = 0.8
	// chapterWeight is for those that only the chapter on its stretch has.
	chapterWeight = 0.3
)

// What a passage gains from the scores of others.
const (
	// runnerUpWeight is for its message's second best passage.
	runnerUpWeight = 0.3
	// leadWeight is for the mean of the messages before it, in which each counts leadDecay times as much as the next.
	leadWeight, leadDecay = 1.5, 0.75
	// exchangeWeight is for the best message between the same two turns of the human.
	exchangeWeight = 0.5
)

// surroundings is what a visible message's passages gain.
type surroundings struct {
	// first and second are the scores of its own best passages.
	first, second float64
	// gain is what all of them get, and request has the slots of the human's turn before it.
	gain    float64
	request slotSet
}

// survey works out the surroundings of each of a history's visible messages, from its candidates. The result is valid until the next call.
func (s *Search) survey(h *searched, candidates []candidate) []surroundings {
	s.around = append(s.around[:0], make([]surroundings, len(h.visible))...)
	for i := range candidates {
		c := &candidates[i]
		message, score := &s.around[c.place], c.score
		if !c.source().isSaid() {
			score *= dumpWeight
		}
		message.first, message.second = max(message.first, score), max(message.second, min(score, message.first))
	}
	told, lead := h.toldInChapters(), 0.0
	for start, end := range h.exchanges {
		best := 0.0
		for _, message := range s.around[start:end] {
			best = max(best, message.first)
		}
		for place := start; place < end; place++ {
			message := &s.around[place]
			message.gain = runnerUpWeight*message.second + leadWeight*lead + exchangeWeight*best + s.termsBeside(h, place, told)
			message.request = h.held[start]
			lead = leadDecay*lead + (1-leadDecay)*message.first
		}
	}
	return s.around
}

// exchanges yields the places where each turn of the human starts, and where the next does.
func (h *searched) exchanges(yield func(start, end int) bool) {
	start := 0
	for end := 1; end <= len(h.visible); end++ {
		if end < len(h.visible) && !h.messages[h.visible[end]].marks.has(byHuman) {
			continue
		}
		if !yield(start, end) {
			return
		}
		start = end
	}
}

func (s *Search) termsBeside(h *searched, place int, told []slotSet) float64 {
	own, beside := h.held[place], slotsAt(h.held, place-1)|slotsAt(h.held, place+1)
	return neighbourWeight*s.worthOfSet(beside&^own) + chapterWeight*s.worthOfSet(slotsAt(told, place)&^own&^beside)
}

// slotsAt is empty beyond the list's ends.
func slotsAt(list []slotSet, place int) slotSet {
	if place < 0 || place >= len(list) {
		return 0
	}
	return list[place]
}

// toldInChapters gives each visible message the slots of the chapter that tells of it. A chapter often has the words that a later question uses.
func (h *searched) toldInChapters() []slotSet {
	if h.chapters == nil {
		return nil
	}
	told := make([]slotSet, len(h.visible))
	for at, chapter := range h.chapters.visible {
		first, last := h.Covers[chapter][0], h.Covers[chapter][1]
		place, _ := slices.BinarySearch(h.visible, int32(first-1))
		for ; place < len(told) && int(h.visible[place]) < last; place++ {
			told[place] |= h.chapters.held[at]
		}
	}
	return told
}

func (s *Search) gainOf(c *candidate, message *surroundings) float64 {
	gain := message.gain
	if c.source().isSaid() {
		gain += restWeight * s.worthOfSet(c.in.held[c.place]&^c.slots)
	}
	if c.isConclusion() {
		gain += requestWeight * s.worthOfSet(message.request&^c.slots)
	}
	return gain
}
