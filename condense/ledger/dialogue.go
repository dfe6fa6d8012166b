package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"condenser/condense/digest"
	"condenser/condense/excerpt"
	"condenser/condense/prose"
	"condenser/condense/work"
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

// progress is how many calls and edits the agent had made at some point.
type progress struct{ calls, edits int }

// A turn is the human's words, and what is known of them.
type turn struct {
	extract
	progress
	// number counts the turns before it.
	number int
	kind   turnKind
	// sender is who spoke, in a channel with several people, and origin says where words stood that were no message of their own.
	sender, origin string
	// follows is the words with which the agent had ended its turn, if any.
	follows *speech
	// prompt is what the agent had just asked or said, and needsPrompt says that the turn makes no sense without it.
	prompt      string
	needsPrompt bool
	// answer is what the agent said to a question at once, and isSideQuestion says that it then went on with its work.
	answer         *speech
	isSideQuestion bool
	live           bool
	// end says how a goal ceased to be one.
	end string
	// isRule and worth are set by rateTurns. ownSize is the size of its prose, once that is known.
	isRule  bool
	worth   float64
	ownSize int
}

// The origins of a turn.
const inResult, asGoal = "in a tool's result", "set as the goal"

// A speech is the agent's words.
type speech struct {
	extract
	// final marks those with which it ended its turn, and isGuide a plan that stands among the guides.
	final, isGuide bool
}

// A dialogue is who said what, and where the conversation stands while a history is read.
type dialogue struct {
	turns    []*turn
	speeches []*speech
	// relayed holds the words that an output ascribes to the human.
	relayed []extract
	progress
	// working says that the agent has made a call and not yet ended its turn, and unanswered that it has not replied since the last turn.
	working, unanswered bool
	// lastWords is what it has said since the last turn, if anything.
	lastWords *speech
	// sender is the one whom an envelope named, and command a slash command that the agent has not yet seen.
	sender  string
	command *extract
	// goal is the turn with the objective that the host is working toward, if any.
	goal *turn
	// lastRequest is the number of the last turn that started new work.
	lastRequest int
	// severalSenders is false for a chat with one person, whose name would only take room at every turn.
	severalSenders bool
}

func (d *dialogue) lastTurn() *turn {
	if len(d.turns) == 0 {
		return nil
	}
	return d.turns[len(d.turns)-1]
}

// agentReplies is told of each of the agent's messages. A slash command that the agent acts on is a request.
func (d *dialogue) agentReplies() {
	if d.command != nil {
		d.addTurn(&turn{extract: *d.command})
	}
	d.unanswered = false
}

func (d *dialogue) agentCalls(call work.Call) {
	d.calls++
	if len(call.Action.Changes) > 0 {
		d.edits++
	}
	if call.Action.MeetsGoal && call.Outcome != nil && !call.Outcome.Ending.WentWrong() {
		d.endGoal("which the agent marked as met in " + call.Made.Handle)
	}
	d.working = !call.Action.Purpose.Speaks() && call.Part.Author == chat.Model
}

func (d *dialogue) addSpeech(words extract, final bool) {
	const mostCallsForAnAnswer = 3
	said := &speech{extract: words, final: final}
	d.speeches, d.lastWords, d.working = append(d.speeches, said), said, d.working && !final
	asked := d.lastTurn()
	if asked == nil || !isQuestion(asked.text) || d.calls-asked.calls > mostCallsForAnAnswer || d.edits > asked.edits {
		return
	}
	if !final && announcement.MatchString(said.text) {
		return
	}
	// Words that end the turn are surely the answer.
	if asked.answer == nil || (final && !asked.answer.final) {
		asked.answer = said
	}
}

// addHumanText notes words that a message ascribes to the human.
func (r *Record) addHumanText(at int, part chat.Part, x *Exchange) {
	const longestCommand = 4000 // a later piece is a turn of its own, and spares copying it all again
	if before, handoff, after := chat.CutHandoff(part.Text); handoff != "" && !part.Inline {
		r.addHandoff(at, handoff)
		part.Text = before + after
	}
	_, part.Text, _ = chat.CutHandoverCommand(part.Text) // it asks for no new work
	words := r.extract(at, part.Text)
	switch command := r.command; {
	case !part.Inline && command != nil && command.At == at && len(command.text) < longestCommand:
		command.text += " " + words.text // its arguments
	case !part.Inline:
		r.addTurn(&turn{extract: words})
	case x.trust() == doubted:
		r.relayed = append(r.relayed, words)
	case x.trust() == trusted && x.Action.Purpose != chat.Asking:
		r.working = x.Action.Purpose != chat.Concluding
		r.addTurn(&turn{extract: words, origin: inResult})
	}
}

// addAnswers notes what the human said to a call's questions.
func (r *Record) addAnswers(at int, x *Exchange) {
	for _, answer := range x.Answers() {
		if answer.Evidence == chat.Guessed {
			r.relayed = append(r.relayed, r.extract(at, answer.Text))
			continue
		}
		prompt := clean(cmp.Or(answer.Question, x.Action.Subject))
		r.addTurn(&turn{extract: r.extract(at, answer.Text), kind: reply, origin: inResult, prompt: prompt, needsPrompt: true})
	}
}

// addGoal notes an objective that the human set or cleared. The host repeats it whenever the agent stops,
// which is news only if a request has come between.
func (d *dialogue) addGoal(objective extract) {
	d.command = nil
	switch {
	case objective.text == "":
		d.endGoal("cleared in " + objective.Handle)
	case d.goal == nil || d.goal.text != objective.text || d.lastRequest > d.goal.number:
		d.working, d.unanswered, d.lastWords = false, false, nil
		d.goal = &turn{extract: objective, origin: asGoal}
		d.addTurn(d.goal)
	}
}

func (d *dialogue) endGoal(how string) {
	if d.goal != nil {
		d.goal.end, d.goal = how, nil
	}
}

func (d *dialogue) addTurn(t *turn) {
	if t.text == "" {
		return
	}
	t.number, t.sender, t.progress = len(d.turns), d.sender, d.progress
	if before := d.lastTurn(); before != nil && before.sender != t.sender {
		d.severalSenders = true
	}
	if t.prompt == "" {
		d.placeTurn(t)
	}
	if t.kind == request {
		d.lastRequest = t.number
	}
	d.turns = append(d.turns, t)
	d.sender, d.lastWords, d.command, d.unanswered = "", nil, nil, true
}

// placeTurn works out how a turn bears on what came before it.
func (d *dialogue) placeTurn(t *turn) {
	said := ""
	if d.lastWords != nil && d.lastWords.final {
		t.follows, said = d.lastWords, d.lastWords.text
	}
	question, option := closingQuestion(said), chosenOption(said, t.text)
	t.prompt = option + question
	t.needsPrompt = t.prompt != "" && (option != "" || isShort(t.text) || agreesFirst(t.text)) && !isQuestion(t.text)
	switch before := d.lastTurn(); {
	case before == nil:
	case d.unanswered, d.working, isAside(t.text):
		t.kind = addition
	case isAssent(t.text), t.needsPrompt && isShort(t.text) && !invitesWork(question) && (picksFrom(t.prompt, t.text) || d.calls == before.calls):
		// A question that the agent put before it did anything can only be about the request.
		t.kind = reply
		if t.prompt == "" && said != "" && !saysGoOn(t.text) {
			t.prompt, t.needsPrompt = prose.LastLine(said), true
		}
	}
}

// findLiveRequest marks the turns that the agent is working on: the last request, and the latest of what was added to it.
// A question that was answered in passing is none of them, nor is a goal that has ended.
func (d *dialogue) findLiveRequest() {
	const mostFollowUps = 6
	followUps := 0
	for n, t := range slices.Backward(d.turns) {
		if t.isSideQuestion = d.workWentOnAfter(n); t.isSideQuestion {
			continue
		}
		t.live = t.end == "" && (t.kind == request || followUps < mostFollowUps)
		if t.kind == request {
			return
		}
		followUps++
	}
}

// workWentOnAfter reports whether the nth turn is a question after whose answer the earlier work went on.
func (d *dialogue) workWentOnAfter(n int) bool {
	switch t := d.turns[n]; {
	case t.answer == nil || n == 0 || t.kind == reply:
		return false
	case t.kind == addition && t.calls > d.turns[n-1].calls:
		return true
	default:
		return t.answer.final && n+1 < len(d.turns) && d.turns[n+1].prompt == "" && saysGoOn(d.turns[n+1].text)
	}
}

func (d *dialogue) liveTurns() []*turn {
	return slices.DeleteFunc(slices.Clone(d.turns), func(t *turn) bool { return !t.live })
}

// LiveMessages returns the indexes of the messages that hold the live request.
func (r *Record) LiveMessages() (found []int) {
	for _, t := range r.liveTurns() {
		found = append(found, t.At)
	}
	return slices.Compact(found)
}

// quoteTurn words the last of some copies of a turn, with what is needed to understand it.
func (d *dialogue) quoteTurn(t *turn, copies, size int) string {
	const promptSize = 60
	notes := t.Handle + lastOf(copies)
	if t.sender != "" && (d.severalSenders || t.live) {
		notes += ", from " + excerpt.Line(t.sender, short)
	}
	if t.origin != "" {
		notes += ", " + t.origin
	}
	if t.end != "" {
		notes += ", " + t.end
	}
	line := "[" + notes + "] " + excerpt.EscapeTags(prose.Quote(t.text, size))
	if t.needsPrompt || (t.live && mayAnswer(t.prompt, t.text)) {
		line += "\n  (after the agent's: " + excerpt.Line(digest.Unmarked(t.prompt), promptSize) + ")"
	}
	if t.isSideQuestion {
		line += "\n  (the agent answered in " + t.answer.Handle + ": " + excerpt.Line(t.answer.text, short) + ")"
	}
	return line
}

// rateTurns values a turn by how few of the others share the words of its prose, and doubly if it is the first or sounds like a rule.
// It rates all turns, so that their order doesn't depend on the cut.
func (d *dialogue) rateTurns() {
	words, holders := map[string][]string{}, map[string]int{}
	for _, t := range newest(d.turns, (*turn).key) {
		text := t.text
		if len(text) > prose.LongestPiece {
			text = prose.Opening(text) + " " + strings.Join(prose.OwnSentences(text[:min(len(text), prose.RuleReach)]), " ")
		}
		words[t.key()] = prose.Words(text)
		for _, word := range words[t.key()] {
			holders[word]++
		}
	}
	for n, t := range d.turns {
		own := words[t.key()]
		for _, word := range own {
			t.worth += 1 / float64(holders[word]*len(own))
		}
		if t.isRule = prose.SoundsLikeRule(t.text); t.isRule || n == 0 {
			t.worth *= 2
		}
	}
}

// key is shared by the turns that say the same.
func (t *turn) key() string {
	if t.needsPrompt {
		return t.sender + "\n" + t.text + "\n" + t.prompt
	}
	return t.sender + "\n" + t.text
}

// lastOf counts the copies of a turn. The earlier ones may have been meant otherwise.
func lastOf(count int) string {
	if count < 2 {
		return ""
	}
	return fmt.Sprintf(", last of %d", count)
}
