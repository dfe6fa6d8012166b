package report

import (
	"fmt"

	"condenser/session/archive"
)

// Drop is a message or a line that the user has taken out of the context and out of recall.
type Drop struct {
	Handle string `json:"handle"`
	// From is the handle of the message, the condensed message or the chapter. Line is empty for a whole message.
	From string `json:"from"`
	Line string `json:"line,omitempty"`
}

// DescribeDrop leaves out how it is carried out.
func DescribeDrop(drop archive.Drop) Drop { return Drop{drop.Handle, drop.From, drop.Line} }

// Subject says what was dropped.
func (d Drop) Subject() string {
	if d.Line == "" {
		return d.From
	}
	return fmt.Sprintf("“%s” from %s", d.Line, d.From)
}

// WhenWithdrawn says when the model stops getting what was just dropped or erased. isInContext says that the context held it.
func (t Task) WhenWithdrawn(isInContext bool) string {
	switch agent := t.Summary().Agent; {
	case !t.IsHosted():
		return "It is out of recall now, and out of the next request, for which the provider may rebuild its prompt cache."
	case !isInContext:
		return "It is out of recall now, and the agent's context doesn't hold it."
	case t.IsPending():
		return fmt.Sprintf("It is out of recall now. %s keeps its own context, which holds it until the next compaction, so one is pending: type /compact there to apply it at once.", agent)
	default:
		return fmt.Sprintf("It is out of recall now. %s keeps its own context, which Condenser can't edit here: it stays there until the agent compacts, and its summary may keep it. A new session goes without it.", agent)
	}
}

// WhenCorrected says when the model gets a chapter that was just corrected.
func (t Task) WhenCorrected() string {
	if t.Active() == nil {
		return "The model gets it at the next condensation."
	} else if t.IsHosted() {
		return t.Summary().Agent + " keeps its own context, and gets this at its next compaction: type /compact there to apply it at once."
	}
	return "The model gets it from the next request on."
}
