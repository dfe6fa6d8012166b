package ledger

import (
	"condenser/condense/action"
	"condenser/internal/chat"
)

// A place is a part of a message.
type place struct{ message, part int }

// An exchange is a call and its result, if it got one.
type exchange struct {
	action   action.Action
	result   *chat.Part
	resultAt int
}

// pair returns the exchange of each call, and of each result that has a call.
func pair(history []Message) map[place]*exchange {
	exchanges := map[place]*exchange{}
	waiting := map[string]*exchange{} // by id, which is empty for the last call written as text
	for at, message := range history {
		for i, part := range message.Parts {
			switch x := waiting[part.ID]; {
			case part.Kind == chat.Call:
				x = &exchange{action: action.Of(part)}
				exchanges[place{at, i}], waiting[part.ID] = x, x
			case part.Kind == chat.Result && x != nil:
				x.result, x.resultAt = &message.Parts[i], at
				exchanges[place{at, i}] = x
				delete(waiting, part.ID)
			}
		}
	}
	return exchanges
}

// asksHuman reports whether words that a result ascribes to the human can be theirs. Where the result is
// the bare content of a file, a page or a command's output, anyone may have written them.
func (x *exchange) asksHuman() bool {
	return x == nil || x.result.Inline || x.result.Failed || x.action.HearsHuman
}

// isAnswer reports whether the whole result is the human's: Cline returns an answer with nothing around it.
func (x *exchange) isAnswer() bool { return x.action.Answered && !x.result.Failed }
