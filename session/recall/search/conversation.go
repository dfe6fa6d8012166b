package search

import (
	"regexp"
	"slices"

	"condenser/internal/chat"
)

// This file weighs a passage by its place in a conversation, which BM25 knows nothing of.

// What a passage gains from the text around it. An answer often leaves its subject to the question or the call before it.
const (
	// neighbourWeight is for the terms that its message lacks, but the one before or after has.
	neighbourWeight = 0.2
	// runnerUpWeight is for its message's second best passage.
	runnerUpWeight = 0.2
	// replyWeight is for the best passage beside a turn of the human, when the question asks for their words.
	replyWeight = 0.2
	// outermostTurn is about a rare word's worth. The human's first or last turn gets it when asked for, the next one half.
	outermostTurn = 5
	// chapterWeight is for those that they all lack, but the chapter on its stretch has.
	chapterWeight = 0.15
)

// What multiplies a passage's score.
const (
	// What was said comes before what was dumped.
	humanWeight      = 1.4
	conclusionWeight = 1.15
	remarkWeight     = 1
	callWeight       = 0.8
	outputWeight     = 0.6
	// A dump counts as a remark if it holds this much more of the query than anything that was said.
	outdoes = 1.2
	// openingWeight is for the first passage of a text, which tends to say what the text is about.
	openingWeight = 1.1
	// askedWeight is for the author that the question asks for.
	askedWeight = 1.5
	// timeWeight is what the newest message gains over the oldest, as later words supersede earlier ones.
	// A question about the start or the end tilts by as much again.
	timeWeight       = 0.3
	supersededWeight = 0.6
)

// asks is whose words a question wants, and from when.
type asks struct {
	human, early, late bool
	// conversation marks a question about what anyone said or did.
	conversation bool
}

var (
	asksForHuman = regexp.MustCompile(`(?i)\b(?:(?:the|a) (?:human|user|person)|(?:did|have|had) I|I (?:said|asked|told|wanted|gave|mentioned)|my (?:\w+ )?(?:request|message|instruction))\b`)
	asksForAgent = regexp.MustCompile(`(?i)\bthe (?:agent|assistant)\b`)
	asksForEarly = regexp.MustCompile(`(?i)\b(?:at the (?:very )?(?:start|beginning|outset)|opening|original(?:ly)?|initial(?:ly)?|first (?:request|message|prompt))\b`)
	asksForLate  = regexp.MustCompile(`(?i)\b(?:last|latest|newest|recent(?:ly)?|now|current(?:ly)?|so far|still|final(?:ly)?|end(?:ed|s)? up)\b`)
)

func whatItAsks(question string) asks {
	early, late := asksForEarly.MatchString(question), asksForLate.MatchString(question)
	human := asksForHuman.MatchString(question)
	return asks{human: human, early: early && !late, late: late && !early, conversation: human || asksForAgent.MatchString(question)}
}

// weighInConversation takes the candidates among one history's messages, and among its chapters.
func (s *Search) weighInConversation(h *searched, candidates, chapters []candidate) {
	first, second := make([]float64, len(h.visible)), make([]float64, len(h.visible))
	told, bestSaid := h.toldInChapters(), 0.0
	for i := range candidates {
		c := &candidates[i]
		c.score += s.termsAround(c, told)
		score := c.score * c.sourceWeight()
		second[c.place] = max(second[c.place], min(score, first[c.place]))
		first[c.place] = max(first[c.place], score)
		if c.sourceWeight() >= remarkWeight {
			bestSaid = max(bestSaid, s.worthOfSet(c.slots))
		}
	}
	outermost := s.outermostTurns(h)
	for i := range candidates {
		c := &candidates[i]
		c.score += runnerUpWeight * second[c.place]
		if s.asks.human && c.source().author == chat.Human {
			beside := max(valueAt(first, c.place-1), valueAt(first, c.place+1))
			c.score = (c.score + replyWeight*beside + outermost[c.place]) * askedWeight
		}
		weight := c.sourceWeight()
		if !s.asks.conversation && s.worthOfSet(c.slots) > outdoes*bestSaid {
			weight = max(weight, remarkWeight)
		}
		c.score *= weight * s.timeWeight(c)
		if c.span().marks.has(opensPart) {
			c.score *= openingWeight
		}
		if h.Superseded != nil && h.Superseded(c.number()) {
			c.score *= supersededWeight
		}
	}
	for i := range chapters {
		chapters[i].score *= s.timeWeight(&chapters[i])
	}
}

// valueAt is zero beyond the list's ends.
func valueAt[T any](list []T, place int32) (value T) {
	if place >= 0 && int(place) < len(list) {
		value = list[place]
	}
	return value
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

func (s *Search) termsAround(c *candidate, told []slotSet) float64 {
	own := c.in.held[c.place]
	beside := valueAt(c.in.held, c.place-1) | valueAt(c.in.held, c.place+1)
	return neighbourWeight*s.worthOfSet(beside&^own) + chapterWeight*s.worthOfSet(valueAt(told, c.place)&^own&^beside)
}

func (c *candidate) sourceWeight() float64 {
	from := c.source()
	remark := from.author == chat.Model && from.kind == chat.Text
	switch {
	case from.author == chat.Human:
		return humanWeight
	case remark && c.in.messages[c.span().message].marks.has(concludes):
		return conclusionWeight
	case remark:
		return remarkWeight
	case from.author == chat.Model:
		return callWeight
	}
	return outputWeight
}

func (s *Search) timeWeight(c *candidate) float64 {
	lateness := float64(c.place) / float64(len(c.in.visible))
	switch {
	case s.asks.early:
		return 1 + timeWeight*(1-lateness)
	case s.asks.late:
		return 1 + 2*timeWeight*lateness
	}
	return 1 + timeWeight*lateness
}

// outermostTurns answers "what did I last ask for", which shares no word with its answer.
func (s *Search) outermostTurns(h *searched) map[int32]float64 {
	const few = 6
	turns := slices.All(h.visible)
	if s.asks.late {
		turns = slices.Backward(h.visible)
	} else if !s.asks.early {
		return nil
	}
	worths, worth := map[int32]float64{}, float64(outermostTurn)
	for place, message := range turns {
		if h.messages[message].marks.has(byHuman) && len(worths) < few {
			worths[int32(place)], worth = worth, worth/2
		}
	}
	return worths
}
