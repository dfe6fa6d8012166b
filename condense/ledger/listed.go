package ledger

import (
	"condenser/condense/action"
	"condenser/internal/chat"
)

// A listing is a reply whose edits the host applied by itself. All of them share its outcome.
type listing struct {
	outcome *chat.Outcome
	// reportedAt is the message in which the host said so.
	reportedAt int
}

// addListedEdits takes the host's word on the edits that the agent wrote out in its reply.
func (r *Record) addListedEdits(at int, outcome chat.Outcome) {
	outcome.Output = clean(outcome.Output)
	if at <= r.start || r.history[at-1].Role != chat.Assistant {
		return
	}
	var changes []chat.Change
	for _, part := range r.history[at-1].Parts {
		if part.Kind == chat.Text {
			changes = append(changes, part.Action().Changes...)
		}
	}
	// A complaint may follow the first word, after the agent's "Ok."
	if changes == nil && r.listed.outcome != nil && r.listed.reportedAt == at-2 {
		*r.listed.outcome = outcome
		return
	}
	if len(changes) > 1 && outcome.Ending == chat.Succeeded {
		outcome.Ending = chat.Returned // the human may have kept one of the files out
	}
	r.listed = listing{&outcome, at}
	r.addFiles(fact{from: at - 1, at: at, outcome: &outcome}, action.Action{Action: chat.Action{Purpose: chat.Editing, Changes: changes}})
}
