package ledger

import (
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/names"
	"condenser/internal/chat"
)

// A turnKind is how a turn of the human's bears on the one before it.
type turnKind uint8

const (
	// request starts new work.
	request turnKind = iota
	// reply answers the agent, or tells it to go on.
	reply
	// addition came while the agent was at work.
	addition
)

// A turn is what is known of the human's words beside the words themselves.
type turn struct {
	kind turnKind
	// sender is who spoke, in a channel with several people.
	sender string
	// inResult says that the words came inside a tool's result.
	inResult bool
	// prompt is what the agent had just asked or said, and leans says that the turn makes no sense without it.
	prompt string
	leans  bool
	// answer is how the agent answered a question at once, and wentOn says that it then went on with its work.
	answer *fact
	wentOn bool
	live   bool
}

// A dialogue is where the conversation stands while a history is read.
type dialogue struct {
	// working says that the agent has made a call and not yet ended its turn.
	working bool
	// lastWords is what the agent has said since the last turn and its last call, if anything.
	lastWords fact
	// taggedPlan is the agent's last words with a plan's tag, until the human takes them up.
	taggedPlan fact
	// unanswered says that the agent has not replied since the last turn.
	unanswered bool
	edits      int
	// sender is the one whom an envelope named, and command a slash command that the agent has not yet seen.
	sender  string
	command *fact
	// severalSenders is false for a chat with one person, whose name would only take room at every turn.
	severalSenders bool
}

func (r *Record) lastTurn() *fact {
	if len(r.turns) == 0 {
		return nil
	}
	return &r.facts[r.turns[len(r.turns)-1]]
}

// agentReplies is told of each of the agent's messages. A slash command that the agent acts on is a request.
func (r *Record) agentReplies() {
	if command := r.command; command != nil {
		r.command = nil
		r.addTurn(command.at, command.text, turn{})
	}
	r.unanswered = false
}

// dropCommand notes a slash command that the host dealt with by itself.
func (r *Record) dropCommand() {
	if f := r.command; f != nil {
		f.text = "The command " + f.text + " was run."
		f.section, f.key, f.minor = notices, f.text, true
		r.add(*f, "", names.Printed)
		r.command = nil
	}
}

// agentSays is told of the agent's words.
func (r *Record) agentSays(words fact) {
	const mostCallsForAnAnswer = 3
	r.lastWords = words
	if words.final && strings.Contains(words.text, "plan>") {
		r.taggedPlan = words
	}
	r.working = r.working && !words.final
	asked := r.lastTurn()
	if asked == nil || !isQuestion(asked.text) {
		return
	}
	if r.clock-asked.clock > mostCallsForAnAnswer || r.edits > asked.edits {
		return
	}
	// What the agent says before it has looked may only announce that it will.
	if answer := asked.turn.answer; answer == nil || (answer.clock == asked.clock && !answer.final) {
		asked.turn.answer = &words
	}
}

// addHumanText notes words that a message ascribes to the human.
func (r *Record) addHumanText(at int, part chat.Part, x *exchange) {
	if !part.Inline {
		const longestCommand = 4000 // a later piece is a turn of its own, and spares copying it all again
		if command := r.command; command != nil && command.at == at && len(command.text) < longestCommand {
			r.command.text += " " + excerpt.Redact(part.Text) // the command's arguments
			return
		}
		r.dropCommand()
		r.addTurn(at, part.Text, turn{})
		return
	}
	switch x.belief() {
	case doubted:
		text := clean(part.Text)
		r.add(fact{section: relayed, key: text, from: at, at: at, text: text}, text, names.Printed)
	case believed:
		if x.action.Purpose != chat.Asking {
			r.working = x.action.Purpose != chat.Concluding
			r.addTurn(at, part.Text, turn{inResult: true})
		}
	}
}

// addAnswers notes what the human said to a call's questions.
func (r *Record) addAnswers(at int, x *exchange) {
	for _, answer := range x.answers() {
		prompt := clean(answer.Question)
		if prompt == "" {
			prompt = clean(x.action.Subject)
		}
		r.addTurn(at, answer.Text, turn{kind: reply, inResult: true, prompt: prompt, leans: true})
	}
}

func (r *Record) addTurn(at int, words string, t turn) {
	text := excerpt.Redact(words)
	if strings.TrimSpace(text) == "" {
		return
	}
	t.sender = r.sender
	if before := r.lastTurn(); before != nil && before.turn.sender != t.sender {
		r.severalSenders = true
	}
	f := fact{section: earlierRequests, from: at, at: at, text: text, turn: &t}
	if t.prompt == "" {
		r.placeTurn(f)
		r.notePlanBefore(f)
	}
	f.key = t.sender + "\n" + text
	if t.leans {
		f.key += "\n" + t.prompt
	}
	r.turns = append(r.turns, len(r.facts))
	r.add(f, text, names.Said)
	r.sender, r.lastWords, r.unanswered = "", fact{}, true
}

// placeTurn works out how a turn bears on what came before it.
func (r *Record) placeTurn(f fact) {
	t, before := f.turn, r.lastTurn()
	said := ""
	if r.lastWords.final {
		said = r.lastWords.text
	}
	question := closingQuestion(said)
	option := chosenOption(said, f.text)
	t.prompt = strings.TrimSpace(option + " " + question)
	t.leans = t.prompt != "" && (option != "" || isShort(f.text) || agreesFirst(f.text)) && !isQuestion(f.text)
	switch {
	case before == nil:
	case r.unanswered, r.working:
		t.kind = addition
	case isAssent(f.text), t.leans && isShort(f.text) && !invitesWork(question) && (picksFrom(t.prompt, f.text) || r.clock == before.clock):
		// A question that the agent put before it did anything can only be about the request.
		t.kind = reply
		if t.prompt == "" && said != "" && !saysGoOn(f.text) {
			t.prompt, t.leans = lastParagraph(said), true
		}
	}
}

// findLiveRequest marks the turns that the agent is working on: the last request, and the latest of what was added to it.
// A question that was answered in passing is none of them.
func (r *Record) findLiveRequest() {
	const mostFollowUps = 6
	followUps := 0
	for n, i := range slices.Backward(r.turns) {
		f := r.facts[i]
		if r.isSideQuestion(n) {
			f.turn.wentOn = true
			continue
		}
		isOrigin := f.turn.kind == request
		f.turn.live = isOrigin || followUps < mostFollowUps
		if isOrigin {
			return
		}
		followUps++
	}
}

// isSideQuestion reports whether the nth turn is a question after whose answer the earlier work went on.
func (r *Record) isSideQuestion(n int) bool {
	f := r.facts[r.turns[n]]
	answer := f.turn.answer
	if answer == nil || n == 0 || f.turn.kind == reply {
		return false
	}
	if f.turn.kind == addition && !r.followsTurn(n) {
		return true
	}
	if n+1 == len(r.turns) {
		return false
	}
	next := r.facts[r.turns[n+1]]
	return answer.final && next.turn.prompt == "" && saysGoOn(next.text)
}

// followsTurn reports whether the nth turn came before the agent had done anything about the one before it.
func (r *Record) followsTurn(n int) bool {
	return r.facts[r.turns[n]].clock == r.facts[r.turns[n-1]].clock
}

func (r *Record) liveTurns() []fact {
	var live []fact
	for _, i := range r.turns {
		if r.facts[i].turn.live {
			live = append(live, r.facts[i])
		}
	}
	return live
}

// LiveMessages returns the indexes of the messages that hold the live request.
func (r *Record) LiveMessages() []int {
	var found []int
	for _, f := range r.liveTurns() {
		found = append(found, f.at)
	}
	return slices.Compact(found)
}

// writeTurn quotes the human, with what is needed to understand the words.
func (d *draft) writeTurn(e *entry, size int) string {
	const promptSize = 60
	t, notes := e.turn, e.handle+lastOf(e.count)
	if t.sender != "" && (d.severalSenders || t.live) {
		notes += ", from " + excerpt.Line(t.sender, short)
	}
	if t.inResult {
		notes += ", in a tool's result"
	}
	line := "[" + notes + "] " + excerpt.EscapeTags(trimTurn(e.text, size))
	if t.leans || (t.live && mayAnswer(t.prompt, e.text)) {
		line += "\n  (after the agent's: " + excerpt.Line(unmarked(t.prompt), promptSize) + ")"
	}
	if t.wentOn {
		line += "\n  (the agent answered in " + t.answer.handle + ": " + excerpt.Line(t.answer.text, short) + ")"
	}
	return line
}
