package search

import (
	"math"
	"regexp"
	"slices"

	"condenser/internal/chat"
)

// This file weighs a passage by its place in a conversation, which BM25 knows nothing of.

// What multiplies a passage's score.
const (
	// What was said comes before what was dumped: calls, output and reasoning.
	humanWeight      = 1.1
	conclusionWeight = 1.1
	dumpWeight       = 0.7
	// Of the dumps, an edit has the code as it stands, and a failure is what people ask about.
	editWeight    = 0.85
	failureWeight = 0.95
	// openingWeight is for the first passage of a text, which tends to say what the text is about.
	openingWeight = 1.1
	// askedWeight is for the author that the question asks for.
	askedWeight = 1.6
	// timeWeight is what the newest message gains over the oldest, as later words supersede earlier ones.
	timeWeight = 0.3
	// For a question about the end it gains lateWeight, and the last few messages endWeight more.
	lateWeight, endWeight, lastFew = 0.9, 0.7, 20
	supersededWeight               = 0.6
	// loneWeight makes up to a chapter for having no surroundings.
	loneWeight = 2
	// taskPower raises a history's best score to a factor for all its passages, which keeps the hits in the task that is about the query.
	taskPower = 0.4
)

// outermostTurn is about two rare words' worth. The human's first or last turn gets it when asked for, the next one half.
const outermostTurn = 10

// asks is whose words a question wants, and from when.
type asks struct{ human, early, late bool }

var (
	asksForHuman = regexp.MustCompile(`(?i)\b(?:(?:the|a) (?:human|user|person)|(?:did|have|had) I|I (?:said|asked|told|wanted|gave|mentioned)|my (?:\w+ )?(?:request|message|instruction))\b`)
	asksForEarly = regexp.MustCompile(`(?i)\b(?:at the (?:very )?(?:start|beginning|outset)|opening|original(?:ly)?|initial(?:ly)?|first (?:request|message|prompt))\b`)
	asksForLate  = regexp.MustCompile(`(?i)\b(?:last|latest|newest|recent(?:ly)?|now|current(?:ly)?|so far|still|final(?:ly)?|end(?:ed|s)? up|(?:at|in) the (?:very )?end|stands?)\b`)
)

func whatItAsks(question string) asks {
	early, late := asksForEarly.MatchString(question), asksForLate.MatchString(question)
	return asks{human: asksForHuman.MatchString(question), early: early && !late, late: late && !early}
}

// weighInConversation adjusts the scores of one history's candidates by author, time and surroundings.
func (s *Search) weighInConversation(h *searched, candidates, chapters []candidate) {
	around, outermost, best := s.survey(h, candidates), s.outermostTurns(h), 0.0
	for i := range around {
		best = max(best, around[i].first)
	}
	for _, chapter := range chapters {
		best = max(best, chapter.score)
	}
	taskWeight := math.Pow(1+best, taskPower)
	for i := range candidates {
		c := &candidates[i]
		weight := c.sourceWeight() * s.timeWeight(c)
		if s.asks.human && c.source().author == chat.Human {
			c.score, weight = c.score+outermost[c.place], weight*askedWeight
		}
		if c.span().marks.has(opensPart) {
			weight *= openingWeight
		}
		if h.Superseded != nil && h.Superseded(c.number()) {
			weight *= supersededWeight
		}
		c.alone, c.score = c.score*weight, (c.score+s.gainOf(c, &around[c.place]))*weight*taskWeight
	}
	for i := range chapters {
		c := &chapters[i]
		c.alone = c.score * s.timeWeight(c)
		c.score = c.alone * loneWeight * taskWeight
	}
}

func (from *source) isSaid() bool {
	return from.author == chat.Human || (from.author == chat.Model && from.kind == chat.Text)
}

func (c *candidate) isConclusion() bool {
	return c.in.messages[c.span().message].marks.has(concludes) && c.source().isSaid()
}

func (c *candidate) sourceWeight() float64 {
	switch from := c.source(); {
	case from.author == chat.Human:
		return humanWeight
	case c.isConclusion():
		return conclusionWeight
	case from.isSaid():
		return 1
	case from.marks.has(edit):
		return editWeight
	case c.span().marks.has(failure):
		return failureWeight
	}
	return dumpWeight
}

func (s *Search) timeWeight(c *candidate) float64 {
	place, all := float64(c.place), float64(len(c.in.visible))
	switch {
	case s.asks.early:
		return 1 + timeWeight*(1-place/all)
	case s.asks.late:
		return 1 + lateWeight*place/all + endWeight*max(0, 1-(all-1-place)/lastFew)
	}
	return 1 + timeWeight*place/all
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
