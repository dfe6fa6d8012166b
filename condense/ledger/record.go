// Package ledger writes the condensed message. Read takes the facts from the original messages,
// and Record.Write spends a number of tokens on those that leave the context, the worthiest first.
package ledger

import (
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// Message is a message of a history, with its handle.
type Message struct {
	*chat.Message
	Handle string
}

// A fact is one thing that happened. Its texts are redacted.
type fact struct {
	section section
	// key is shared by the facts that make one entry, such as all edits of a file.
	key string
	// from and at are the first and last message of the fact, and handle the one worth reading again.
	from, at int
	handle   string
	// order is the fact's place among all facts. clock counts the calls made by then, and edits the files changed.
	order, clock, edits int
	text                string
	// change is all that an edit says of its file, such as the lines that it replaces.
	change string
	// overwrites marks an edit that doesn't say what it replaces.
	overwrites bool
	// label says what a plan or a line of the working state is.
	label string
	// turn is set for the human's words.
	turn *turn
	// outcome is nil for words, and for a call that got no result.
	outcome *chat.Outcome
	// programs is the work that a command did, and fault its first error line if it went wrong.
	programs []string
	fault    string
	// mayBeMiss marks an exit status that a search also gives when it finds nothing.
	mayBeMiss bool
	// resumed marks a later look at a running command, and report the answer of another agent.
	resumed, report bool
	// fate is what became of a file that a call did not write.
	fate string
	// byOther marks a call that the human or the host made.
	byOther bool
	// lasts marks a call with an effect beyond the files.
	lasts bool
	// carried marks a skill that stands among the host's instructions, and so not in the ledger.
	carried bool
	// final marks words with which the agent ended its turn.
	final bool
	// minor marks what is shown only with room to spare: a slash command, a todo that is done,
	// a rule file that the agent merely read, a plan of long ago, names from nowhere.
	minor bool
}

// A planCall may have changed the todo list.
type planCall struct {
	call   chat.Part
	output string
	at     int
}

// Record is what a history holds for a ledger.
type Record struct {
	history []Message
	// start is the first message that can be folded.
	start int
	facts []fact
	plans []planCall
	names names.Index
	// root is the folder that most paths share.
	root string
	// clock counts calls. Recency is measured in it, since formats differ in how many messages a call takes.
	clock int
	// turns holds the places of the human's turns among the facts.
	turns []int
	// standing holds the working state at the end of the history, by what each fact is about.
	standing map[string]fact
	// changedFiles holds the paths of the edits so far, as they were spelt.
	changedFiles pathSet
	// scriptsWrite says that a command's script changed files, which no list can name.
	scriptsWrite bool
	// listed is the last edits that the agent wrote out in a reply.
	listed listing

	dialogue
	quotables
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
			r.addConclusion(at, history[at].Said(chat.Model)+"\n"+x.call.Text, true)
			continue
		}
		for i, part := range history[at].Parts {
			r.addPart(at, part, exchanges[place{at, i}])
		}
	}
	r.dropCommand()
	r.findLiveRequest()
	r.agePlans()
	r.root = settlePaths(r.facts).root
	return r
}

func newRecord(history []Message, start int) *Record {
	return &Record{history: history, start: start, standing: map[string]fact{}}
}

// addPart takes the facts from a part, given the exchange that it belongs to, if any.
func (r *Record) addPart(at int, part chat.Part, x *exchange) {
	switch {
	case part.Kind == chat.Call:
		r.addCall(at, x)
	case part.Kind == chat.Result:
		if x == nil || x.orphan {
			r.addMention(at, "a tool's output", clean(part.Text), names.Printed)
		}
		r.addAnswers(at, x)
	case part.Kind == chat.Text && part.Author == chat.Human:
		r.addHumanText(at, part, x)
	case part.Kind == chat.Text && part.Author == chat.Model:
		r.addConclusion(at, part.Text, r.endsTurn(at))
	case part.Kind == chat.Text && part.Author == chat.Host:
		for _, notice := range part.Notices() {
			r.addNotice(at, notice, part.Inline)
		}
	case part.Kind == chat.Text || part.Kind == chat.Other:
		r.addMention(at, "an attachment", clean(part.Text), names.Printed)
	}
}

func clean(text string) string { return excerpt.Redact(excerpt.Plain(text)) }

// add notes a fact, and the names in the words that came with it.
func (r *Record) add(f fact, words string, channel names.Channel) {
	r.facts = append(r.facts, r.stamped(f))
	r.sight(words, channel)
}

// stamped gives a fact its handle and its place in time.
func (r *Record) stamped(f fact) fact {
	if f.handle == "" {
		f.handle = r.history[f.at].Handle
	}
	f.order, f.clock, f.edits = len(r.facts), r.clock, r.edits
	return f
}

// sight notes more names of the newest fact.
func (r *Record) sight(words string, channel names.Channel) {
	r.names.Add(words, names.Sighting{Source: len(r.facts) - 1, Channel: channel, Clock: r.clock})
}

func (r *Record) addMention(at int, where, words string, channel names.Channel) {
	r.add(fact{section: mentions, key: where, from: at, at: at, text: where, minor: true}, words, channel)
}

func (r *Record) addConclusion(at int, text string, final bool) {
	if before, after, ok := strings.Cut(text, "</thinking>"); ok && strings.HasPrefix(before, "<thinking>") && strings.TrimSpace(after) != "" {
		text = after
	}
	text = strings.TrimSpace(clean(text))
	r.add(fact{section: narrative, key: text, from: at, at: at, text: text, final: final}, text, names.Said)
	r.agentSays(r.facts[len(r.facts)-1])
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

// addNotice notes what the host said. What came inside a result is kept apart, since a file may have written it.
func (r *Record) addNotice(at int, notice chat.Notice, inResult bool) {
	if notice.Sender != "" {
		r.sender = clean(notice.Sender)
	}
	// Examples open a conversation.
	const longestExamples = 8
	if notice.EndsExamples && at <= r.start+longestExamples && !inResult {
		*r = *newRecord(r.history, r.start)
	}
	if notice.OfEdits && !inResult {
		r.addListedEdits(at, notice.Outcome)
	}
	if notice.Kind == chat.Passing || r.history[at].Expires {
		return
	}
	text := clean(notice.Text)
	f := fact{from: at, at: at, key: text, text: text, minor: notice.Minor}
	switch {
	case notice.Kind == chat.Instruction:
		// Instructions are carried whole, before the ledger.
		if strings.HasPrefix(notice.Key, chat.SkillKey+" ") && !inResult {
			f.section, f.key, f.label, f.carried = plans, notice.Key, "A skill that was loaded for an earlier request", true
			r.add(f, "", names.Said)
		}
		if r.command != nil && notice.Unplaced && !inResult {
			r.addPlan(f, theCommand, "What the command "+r.command.text+" asked for")
		}
	case notice.Kind == chat.Summary && !inResult:
		f.section, f.key = summary, ""
		r.add(f, text, names.Said)
	case notice.Kind == chat.Command:
		r.dropCommand()
		r.command = &f
	case notice.Job != "":
		r.addJobReport(f, notice)
	case notice.Kind == chat.Event:
		// The host may have stopped the agent, and then the next turn is no remark in passing.
		r.working = r.working && inResult
		r.dropCommand()
		if notice.Guessed && r.history[at].Role == chat.User {
			f.text = "(or from the human) " + text
		}
		f.section, f.key = notices, opening(f.text)
		r.add(f, text, names.Printed)
	default:
		r.addMention(at, "the host's notes", text, names.Printed)
	}
}
