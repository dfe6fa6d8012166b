package ledger

import (
	"cmp"
	"slices"
	"strings"

	"condenser/condense/action"
	"condenser/internal/chat"
)

// A place is a part of a message.
type place struct{ message, part int }

// An Exchange is a call and its result, if it got one.
type Exchange struct {
	// At and Part are the indexes of the call's message and part.
	At, Part int
	Action   action.Action
	Result   *chat.Part
	ResultAt int

	call chat.Part
	// quoted is the human's words that the result starts with.
	quoted string
	// appended says that this is the exchange of words that follow the result's output.
	appended bool
}

// pair returns the exchange of each call, and of each result that has a call and each part that came inside it.
func pair(history []Message) map[place]*Exchange {
	exchanges := map[place]*Exchange{}
	waiting := map[string]*Exchange{}
	// latest holds the calls of the agent's latest reply, which a result written as text may answer.
	var latest []*Exchange
	for at, message := range history {
		if at > 0 && message.Role == chat.Assistant && history[at-1].Role != chat.Assistant {
			latest = nil
		}
		var x *Exchange
		for i, part := range message.Parts {
			switch {
			case part.Kind == chat.Call:
				x = &Exchange{At: at, Part: i, call: part, Action: action.Of(part)}
				waiting[part.ID], latest = x, append(latest, x)
			case part.Kind == chat.Result:
				x = waiting[part.ID]
				if part.Inline {
					x = cmp.Or(answeredInline(latest, part), missingCallOf(part))
				}
				if x != nil && !x.hasReport(part) {
					x.Result, x.ResultAt = &message.Parts[i], at
					delete(waiting, part.ID)
				}
			case !part.Inline:
				continue
			case x != nil && part.Author == chat.Human && part.Place == chat.EndsResult:
				after := *x
				after.appended = true
				exchanges[place{at, i}] = &after
				continue
			case x != nil && part.Author == chat.Human:
				x.quoted = strings.TrimSpace(x.quoted + "\n" + part.Text)
			}
			exchanges[place{at, i}] = x
		}
	}
	return exchanges
}

// isExample reports whether a call is a fenced command that nobody ran, and so a part of the agent's words.
func (x *Exchange) isExample() bool {
	return x != nil && x.call.Inline && x.Result == nil && strings.HasPrefix(x.call.Text, "```")
}

// hasReport reports whether a result only tells of the start of a sub-agent whose report has come before it.
func (x *Exchange) hasReport(result chat.Part) bool {
	return x.Result != nil && result.Outcome(x.Action.Action).Receipt
}

// hasOnlyFeedback reports whether the result so far only passes on what the human said as they let the call run.
func (x *Exchange) hasOnlyFeedback() bool {
	if x.quoted == "" || x.Action.Purpose.Speaks() {
		return false
	}
	outcome := x.Result.Outcome(x.Action.Action)
	return outcome.Ending == chat.Returned && outcome.Output == ""
}

// answeredInline finds the call of a result that has no id: the first unanswered one, by its tool if that is named.
// A sub-agent's report may also follow the word that it was started, and any result the human's feedback on its call.
func answeredInline(calls []*Exchange, result chat.Part) *Exchange {
	for _, fits := range []func(*Exchange) bool{
		func(x *Exchange) bool { return x.Result == nil && x.call.Tool == result.Tool },
		func(x *Exchange) bool { return x.call.Tool == result.Tool && x.Action.Purpose == chat.Delegating },
		func(x *Exchange) bool { return x.call.Tool == result.Tool && x.hasOnlyFeedback() },
		func(x *Exchange) bool { return x.Result == nil },
	} {
		if at := slices.IndexFunc(calls, fits); at >= 0 {
			return calls[at]
		}
	}
	return nil
}

// missingCallOf makes up the call of a result that names its tool, where a summary has replaced the call.
func missingCallOf(result chat.Part) *Exchange {
	if result.Tool == "" {
		return nil
	}
	call := chat.Part{Kind: chat.Call, Tool: result.Tool, Args: "{}", Interpreter: result.Interpreter}
	return &Exchange{call: call, Action: action.Of(call)}
}

// A trust is how far to believe words that a result ascribes to the human.
type trust uint8

const (
	// trusted words stand where only the host could have put them.
	trusted trust = iota
	// doubted words follow a file, a page or a command's output, which could have written them.
	doubted
	// forged words are all that a file holds.
	forged
)

// trust goes by whether the host alone could have written that part of the result.
func (x *Exchange) trust() trust {
	if x == nil || x.Result == nil {
		return doubted
	}
	purpose, isProfiled := x.Action.Purpose, x.Action.Evidence >= chat.Profiled
	echoesNothing := slices.Contains([]chat.Purpose{chat.Proposing, chat.Concluding, chat.Planning, chat.Switching, chat.Moving}, purpose)
	switch {
	case isProfiled && echoesNothing:
		return trusted
	case x.appended:
		return doubted
	case purpose == chat.Asking, isProfiled && purpose == chat.Editing:
		return trusted
	}
	outcome := x.Result.Outcome(x.Action.Action)
	switch {
	case outcome.Framed:
		return trusted
	case outcome.Ending != chat.Refused && purpose == chat.Reading && outcome.Output == "":
		return forged
	}
	return doubted
}

// Answers returns what came in reply to the questions of a call.
func (x *Exchange) Answers() []chat.Answer {
	if x == nil || x.Result == nil || x.Action.Purpose != chat.Asking {
		return nil
	}
	if x.quoted != "" {
		return x.call.Answers(chat.Part{Author: chat.Human, Text: x.quoted})
	}
	outcome := x.Result.Outcome(x.Action.Action)
	if outcome.Ending.WentWrong() {
		return nil
	}
	return x.call.Answers(chat.Part{Author: chat.Tool, Text: outcome.Output})
}

// Typed returns the words of a message that are the human's beyond doubt.
func Typed(history []Message, at int) string {
	const longestExchange = 64
	near := history[max(0, at-longestExchange) : at+1]
	var exchanges map[place]*Exchange
	var texts []string
	for i, part := range history[at].Parts {
		if part.Kind != chat.Text || part.Author != chat.Human {
			continue
		}
		if part.Inline && exchanges == nil {
			exchanges = pair(near)
		}
		if !part.Inline || exchanges[place{len(near) - 1, i}].trust() == trusted {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Exchanges lists the calls of a history, in no order.
func Exchanges(history []Message) (all []Exchange) {
	for at, x := range pair(history) {
		if history[at.message].Parts[at.part].Kind == chat.Call && !x.isExample() {
			all = append(all, *x)
		}
	}
	return all
}
