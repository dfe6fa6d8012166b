// Package ledger writes the condensed message. Read takes the facts from the original messages,
// and Record.Write spends a number of tokens on those that leave the context, the most needed first.
// It is pure, and has no locks.
package ledger

import (
	"strings"

	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/condense/work"
	"condenser/internal/chat"
)

// Message is a message of a history, with its handle.
type Message struct {
	*chat.Message
	Handle string
}

// An extract is a redacted text from a message.
type extract struct {
	work.Place
	text string
}

// Record is what a history holds for a ledger.
type Record struct {
	history []Message
	// start is the first message that can be folded.
	start int
	// lastInherited is the handle of the last message from an earlier session, if there is one.
	lastInherited string
	work          *work.Log
	dialogue
	// guides are the plans and skills that the agent took up, and ruleFiles the rules that it read by itself.
	guides    []*guide
	ruleFiles []*guide
	// summary is the last one that the agent's own compaction left, and news the host's feedback.
	summary extract
	news    []extract
	// reads holds the files that the agent read, which only a focus brings back.
	reads []*digest.Passage
	// modeChanged is the last message in which a call changed the agent's mode.
	modeChanged int
	lapsed      map[instruction]bool
	planFile    planFile
	// pool is made when it is first needed.
	pool *digest.Pool
}

// Read takes the facts from a history whose first start messages are never folded.
func Read(history []Message, start int) *Record {
	r := newRecord(history, start)
	exchanges := pair(history)
	for at := start; at < len(history); at++ {
		if history[at].Role == chat.Assistant {
			r.agentReplies()
		}
		if x := exchanges[place{at, len(history[at].Parts) - 1}]; x.isExample() {
			r.addSpeech(r.extract(at, history[at].Said(chat.Model)+"\n"+x.call.Text), true)
			continue
		}
		for i, part := range history[at].Parts {
			r.addPart(at, part, exchanges[place{at, i}])
		}
		if history[at].BeforeHandover != nil {
			r.lastInherited = history[at].Handle
			r.addInheritedPrompt(at)
		}
	}
	r.findLiveRequest()
	r.rateTurns()
	for _, t := range r.turns {
		if t.kind == request {
			r.work.AddRequest(t.At)
		}
	}
	r.findSpokenPlans()
	r.dropPlans()
	r.ageGuides()
	return r
}

func newRecord(history []Message, start int) *Record {
	return &Record{history: history, start: start, work: work.NewLog(), lapsed: map[instruction]bool{}}
}

func (r *Record) place(at int) work.Place {
	return work.Place{At: at, Handle: r.history[at].Handle, IsInherited: r.history[at].BeforeHandover != nil}
}

func (r *Record) extract(at int, text string) extract {
	return extract{r.place(at), strings.TrimSpace(clean(text))}
}

func clean(text string) string { return excerpt.Redact(excerpt.Plain(text)) }

// addPart takes the facts from a part, given the exchange that it belongs to, if any.
func (r *Record) addPart(at int, part chat.Part, x *Exchange) {
	switch {
	case part.Kind == chat.Call:
		r.addCall(at, x)
	case part.Kind == chat.Result:
		r.addAnswers(at, x)
	case part.Kind != chat.Text:
	case part.Author == chat.Human:
		r.addHumanText(at, part, x)
	case part.Author == chat.Model:
		r.addSpeech(r.extract(at, withoutThinking(part.Text)), r.endsTurn(at))
	case part.Author == chat.Host:
		for _, notice := range part.Notices() {
			r.addNotice(at, notice, part.Inline)
		}
	}
}

func withoutThinking(text string) string {
	if before, after, ok := strings.Cut(text, "</thinking>"); ok && strings.HasPrefix(before, "<thinking>") && strings.TrimSpace(after) != "" {
		return after
	}
	return text
}

// endsTurn reports whether the agent made no call before someone else spoke.
func (r *Record) endsTurn(at int) bool {
	const longestReply = 8
	for _, message := range r.history[at:min(len(r.history), at+longestReply)] {
		if message.Role != chat.Assistant {
			break
		}
		if message.Has(chat.Call) {
			return false
		}
	}
	return true
}

func (r *Record) addCall(at int, x *Exchange) {
	call := work.Call{Part: x.call, Action: x.Action, Made: r.place(at), Answered: r.place(at)}
	if x.Result != nil {
		call.Outcome, call.Answered = new(x.Result.Outcome(x.Action.Action)), r.place(x.ResultAt)
	}
	r.agentCalls(call)
	r.addGuides(call)
	r.work.Add(call)
	if purpose := x.Action.Purpose; purpose == chat.Asking || purpose == chat.Concluding {
		r.addSpeech(r.extract(at, x.Action.Subject), true)
	}
}

// addNotice notes what the host said. What came inside a result counts for less, since a file may have written it.
func (r *Record) addNotice(at int, notice chat.Notice, inResult bool) {
	if notice.Sender != "" {
		r.sender = clean(notice.Sender)
	}
	// Examples open a conversation.
	const longestExamples = 8
	if notice.EndsExamples && at <= r.start+longestExamples && !inResult {
		*r = *newRecord(r.history, r.start)
	}
	if notice.OfEdits && at > r.start && r.history[at-1].Role == chat.Assistant && !inResult {
		r.work.AddReplyEdits(r.history[at-1].Message, r.place(at-1), r.place(at), notice.Outcome)
	}
	isOfWork := r.work.AddJobNews(r.place(at), notice)
	switch {
	case r.history[at].Expires, inResult && notice.Kind != chat.Event:
	case notice.Kind == chat.Instruction:
		r.addInstruction(at, notice)
	case notice.Kind == chat.Summary:
		r.summary = r.extract(at, notice.Text)
	case notice.Kind == chat.Goal:
		r.addGoal(r.extract(at, notice.Text))
	case notice.Kind == chat.Command:
		r.command = new(r.extract(at, notice.Text))
	case notice.Kind == chat.Event:
		if notice.Job == "" {
			// The host may have stopped the agent, and then the next turn is no remark in passing.
			r.working, r.command = r.working && inResult, nil
		}
		if notice.Guessed && r.history[at].Role == chat.User {
			notice.Text = "(or from the human) " + notice.Text
		}
		if !isOfWork && !notice.Minor && (r.history[at].BeforeHandover == nil || notice.Guessed) {
			r.news = append(r.news, r.extract(at, notice.Text))
		}
	}
}
