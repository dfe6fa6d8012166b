package ledger

import (
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// A source is a kind of text that the digest quotes from.
type source uint8

const (
	// An answer ends the agent's turn, and a remark stands between its calls.
	answer source = iota
	remark
	ownSummary
	report
	written
	// Output is of a command that went wrong, that did work, or that only looked.
	badOutput
	workOutput
	lookOutput
	sources
)

func (s source) isProse() bool     { return s <= report }
func (s source) isExcerpted() bool { return s >= report }

// A passage is the text of a fact that the digest may quote from.
type passage struct {
	*fact
	source    source
	text      string
	sentences []*sentence
	// isLastEdit says that its file was not changed again.
	isLastEdit bool
	// followsWork says that it comes straight after a command that did work, and so may tell the result.
	followsWork bool
	// isTakenUp says that the live request answers it, and so can't be understood without it.
	isTakenUp bool
	// What has come since: calls, turns of the human's, and passages of the agent's.
	callsSince, turnsSince, remarksSince int
}

// excerptReach is the bytes of the newest edits and output from which lines are picked. It bounds the time.
const excerptReach = 400 << 10

// quotables is what the digest may quote of a record.
type quotables struct {
	// passages holds the passage of each fact, if it has one.
	passages []*passage
	terms    vocabulary
}

// findQuotables does its work once for all drafts.
func (r *Record) findQuotables() {
	if r.passages == nil {
		r.findPassages()
		r.terms = rateSentences(r.passages)
	}
}

func (r *Record) findPassages() {
	r.passages = make([]*passage, len(r.facts))
	edits := laterEdits{}
	reach, turns, remarks := excerptReach, 0, 0
	for i := range slices.Backward(r.facts) {
		f := &r.facts[i]
		if f.turn != nil {
			turns++
		}
		p := passageIn(f)
		if p == nil || (p.source.isExcerpted() && reach <= 0) {
			continue
		}
		p.callsSince, p.turnsSince, p.remarksSince = r.clock-f.clock, turns, remarks
		p.followsWork = i > 0 && len(r.facts[i-1].programs) > 0
		if i+1 < len(r.facts) && r.facts[i+1].turn != nil {
			p.isTakenUp = r.facts[i+1].turn.live && r.facts[i+1].turn.leans
		}
		p.split()
		if !p.source.isProse() {
			p.dropNoise()
		}
		if p.source == written {
			edits.apply(p)
		}
		if p.source.isExcerpted() {
			reach -= len(p.text)
		} else {
			remarks++
		}
		r.passages[i] = p
	}
}

func passageIn(f *fact) *passage {
	const longestText, longestOutput, longestLook = 32 << 10, 8 << 10, 2 << 10
	switch isCall := f.section == commands || f.section == effects; {
	case f.section == narrative && f.final:
		return &passage{fact: f, source: answer, text: f.text}
	case f.section == narrative:
		return &passage{fact: f, source: remark, text: f.text}
	case f.section == summary:
		return &passage{fact: f, source: ownSummary, text: f.text}
	case f.outcome == nil || f.ended().NeverRan() || f.ended() == chat.Running:
		return nil
	case f.section == changed && !f.failed():
		return &passage{fact: f, source: written, text: endsOf(f.text, longestText)}
	case isCall && f.troubled():
		return &passage{fact: f, source: badOutput, text: endsOf(f.outcome.Output, longestOutput)}
	case isCall && f.report:
		return &passage{fact: f, source: report, text: endsOf(f.outcome.Output, longestText)}
	case isCall && (f.lasts || len(f.programs) > 0):
		return &passage{fact: f, source: workOutput, text: endsOf(f.outcome.Output, longestOutput)}
	case isCall:
		return &passage{fact: f, source: lookOutput, text: endsOf(f.outcome.Output, longestLook)}
	}
	return nil
}

// dropNoise takes out the lines that a program repeats with other numbers, and those of a run that passed
// which would read as its failure.
func (p *passage) dropNoise() {
	copies := map[string]int{}
	for _, s := range p.sentences {
		copies[shapeOf(s.text)]++
	}
	passed := p.source == workOutput && p.ended() == chat.Succeeded
	p.sentences = slices.DeleteFunc(p.sentences, func(s *sentence) bool {
		return copies[shapeOf(s.text)] >= fewestOfALog || (passed && excerpt.IsError(s.text))
	})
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
