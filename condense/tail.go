package condense

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/internal/tokens"
)

// A tail is the messages that a layer keeps.
type tail struct {
	cut int
	// trims holds the shrunk messages, by their index in the history.
	trims map[int]*chat.Message
	// size is their tokens as they are sent, after a condensed message.
	size int
}

// A reach says what may be shrunk. Each includes the ones before it.
type reach uint8

const (
	nothing reach = iota
	// output is what tools and the host wrote.
	output
	// agent is the model's words and arguments, and pictures that tools returned.
	agent
	everything
)

const (
	// shortestTrim is the tokens below which a text is not worth shrinking.
	shortestTrim = 16
	// shortestArgument is the bytes below which the model's text, such as a path, is only cut as a last resort.
	shortestArgument = 200
)

// A shrinkable is a text of a message: its size, and the least reach that may shrink it.
type shrinkable struct {
	reach reach
	size  int
}

// measure counts a tail exactly, with what Format.Mend adds to it.
func (p *planner) measure(cut int, trims map[int]*chat.Message) tail {
	lead := p.Format.UserText(chat.CondensedTag)
	messages := []*chat.Message{lead}
	for at := cut; at < len(p.History); at++ {
		messages = append(messages, p.asSent(cmp.Or(trims[at], p.History[at].Message)))
	}
	return tail{cut, trims, chat.Tokens(p.Format.Mend(messages)) - lead.Tokens()}
}

func reachOf(message *chat.Message, author chat.Author, text string) reach {
	switch {
	case author == chat.Human, author == chat.Host && slices.ContainsFunc(message.Parts, chat.Part.IsSummary):
		return everything
	case author == chat.Model && len(text) < shortestArgument:
		return everything
	case author == chat.Model:
		return agent
	}
	return output
}

// shrinkablesOf measures the texts of a message. One that stays whole has none to shrink.
func (p *planner) shrinkablesOf(at int) []shrinkable {
	if p.staysWhole(at) {
		return nil
	}
	shrinkables, known := p.shrinkables[at]
	if known {
		return shrinkables
	}
	message := p.History[at].Message
	p.Format.Rewrite(message, chat.Rewrite{Text: func(_ chat.Kind, author chat.Author, text string) string {
		rest, _ := p.withoutInstructions(at, text)
		if len(rest) <= shortestTrim {
			return text
		}
		b := shrinkable{reach: reachOf(message, author, rest)}
		if message.Role == chat.System {
			b.reach = everything
		}
		if len(message.Parts) == 1 && len(rest) == len(message.Parts[0].Text) {
			b.size = message.Tokens() - 12 // spares counting a huge result again; the rest is about its delimiters
		} else {
			b.size = tokens.Count(rest)
		}
		shrinkables = append(shrinkables, b)
		return text
	}})
	p.shrinkables[at] = shrinkables
	return shrinkables
}

// estimate is the size of History[from:to] with every text in reach cut to limit.
func (p *planner) estimate(from, to int, within reach, limit int) int {
	total := 0
	for at := from; at < to; at++ {
		total += p.asSent(p.History[at].Message).Tokens()
		if within == nothing {
			continue
		}
		for _, b := range p.shrinkablesOf(at) {
			if b.reach <= within {
				total -= max(0, b.size-limit)
			}
		}
		if p.dropsAttachments(at, within) {
			for _, part := range p.History[at].Parts {
				if isAttachment(part) {
					total -= max(0, part.Weight-shortestTrim)
				}
			}
		}
	}
	return total
}

// estimateUpTo is estimate with the messages from end on left whole.
func (p *planner) estimateUpTo(from, end, to int, within reach, limit int) int {
	return p.estimate(from, end, within, limit) + p.estimate(end, to, nothing, 0)
}

// staysWhole reports whether a message may not be shrunk.
func (p *planner) staysWhole(at int) bool { return p.pinned[at] || p.standing[at] }

func isAttachment(part chat.Part) bool { return part.Weight > 0 && part.Kind != chat.Reasoning }

func (p *planner) dropsAttachments(at int, within reach) bool {
	isInReach := within == everything || (within == agent && p.History[at].Author() != chat.Human)
	return isInReach && !p.staysWhole(at)
}

// shrink extends the tail later back to from, and reports whether that fits the room.
// It cuts the texts in History[from:end] to one limit, the highest that fits. Any messages between those and later stay whole.
func (p *planner) shrink(from, end int, later tail, within reach, room int) (tail, bool) {
	if within == nothing {
		kept := p.measure(from, later.trims)
		return kept, kept.size <= room
	}
	sizeAt := func(limit int) int { return p.estimateUpTo(from, end, later.cut, within, limit) }
	for aim := room - later.size; ; {
		limit := sort.Search(max(aim, 0), func(limit int) bool { return sizeAt(limit+1) > aim })
		if limit < shortestTrim {
			return tail{}, false
		}
		trims := p.trim(from, end, later.cut, within, limit)
		maps.Copy(trims, later.trims)
		kept := p.measure(from, trims)
		if kept.size <= room {
			return kept, true
		}
		aim = min(aim, sizeAt(limit)) - (kept.size - room) - aim/64
	}
}

// trim cuts the texts in History[from:end] to a limit. An output that comes again, there or from to on, only points to its last copy.
func (p *planner) trim(from, end, to int, within reach, limit int) map[int]*chat.Message {
	const shortestRepeat = 200
	trims := map[int]*chat.Message{}
	seen := map[string]string{}
	for _, entry := range p.History[to:] {
		for _, part := range entry.Parts {
			seen[part.Text] = entry.Handle
		}
	}
	for at := end - 1; at >= from; at-- {
		entry := p.History[at]
		if p.staysWhole(at) || (entry.Role == chat.System && within < everything) {
			continue
		}
		how := chat.Rewrite{Text: func(kind chat.Kind, author chat.Author, text string) string {
			if reachOf(p.History[at].Message, author, text) > within {
				return text
			}
			if kind == chat.Result && len(text) >= shortestRepeat {
				if later := seen[text]; later != "" && later != entry.Handle {
					return p.shrinkText(at, text, min(limit, 2*shortestTrim)) + "\n[the same output as " + later + ", below]"
				}
				seen[text] = entry.Handle
			}
			return p.shrinkText(at, text, limit)
		}}
		if p.dropsAttachments(at, within) {
			how.Attachment = "[attachment left out; it is in " + entry.Handle + "]"
		}
		if trimmed := p.Format.Rewrite(entry.Message, how); trimmed != entry.Message {
			trims[at] = trimmed
		}
	}
	return trims
}

// shrinkText cuts a text of a message to a limit, all but the instructions in it.
func (p *planner) shrinkText(at int, text string, limit int) string {
	rest, instructions := p.withoutInstructions(at, text)
	short := excerpt.Shrink(rest, limit, p.History[at].Handle)
	if short == rest {
		return text
	}
	return short + instructions
}

// squeeze fits the last exchange into the room, shrinking as little as it can and no further than a reach.
func (p *planner) squeeze(furthest reach, room int) (tail, bool) {
	return p.squeezeUpTo(len(p.History), furthest, room)
}

// squeezeSeen is squeeze for all but what has just arrived.
func (p *planner) squeezeSeen(furthest reach, room int) (tail, bool) {
	return p.squeezeUpTo(max(p.fresh, p.lastCut()), furthest, room)
}

func (p *planner) squeezeUpTo(end int, furthest reach, room int) (tail, bool) {
	// Rather than leave next to nothing of the output beside huge arguments, shrink both.
	const usefulOutput = 100
	from, to := p.lastCut(), len(p.History)
	for within := nothing; within <= furthest; within++ {
		if within == output && furthest > output && p.estimateUpTo(from, end, to, output, min(usefulOutput, room/4)) > room {
			continue
		}
		if kept, ok := p.shrink(from, end, tail{cut: to}, within, room); ok {
			return kept, true
		}
	}
	return tail{}, false
}

// extend keeps more exchanges before a tail, back to the cut want at most, with no text in reach cut below least.
func (p *planner) extend(last tail, want int, within reach, least, room int) tail {
	at := sort.SearchInts(p.cuts, last.cut)
	first, size := at, last.size
	for first > 0 && p.cuts[first-1] >= want {
		if size += p.estimate(p.cuts[first-1], p.cuts[first], within, least); size > room {
			break
		}
		first--
	}
	// Mending can add more than the estimate knows of.
	for step := 1; first < at; first, step = first+step, 2*step {
		for _, try := range slices.Compact([]reach{nothing, within}) {
			if kept, ok := p.shrink(p.cuts[first], last.cut, last, try, room); ok {
				return kept
			}
		}
	}
	return last
}
