package report

import (
	"fmt"
	"slices"
	"strings"

	"condenser/session/budget"
)

// Net estimates what some tasks have gained against their agents' own compaction, with summaries and cache rebuilds paid for.
type Net struct {
	Verdict Verdict `json:"verdict"`
	// Dollars and InputTokens are negative for a loss. Dollars is nil when unknown.
	Dollars     *float64 `json:"dollars"`
	InputTokens int      `json:"inputTokens"`
	// LeftOut counts the tasks that are not in Dollars, and Unknown says why.
	LeftOut int      `json:"leftOut"`
	Unknown []string `json:"unknown,omitempty"`
	// Text says it all, to follow "Net:".
	Text string `json:"text"`

	// known is the sum over the other tasks.
	known float64
	// mayPayBack says that some context is smaller than the agent alone's, which has yet to compact. After that, a loss is simply a loss.
	mayPayBack bool
}

// Verdict is a Net in a word.
type Verdict string

const (
	VerdictEven   Verdict = "even"
	VerdictSaving Verdict = "saving"
	VerdictLoss   Verdict = "loss"
	// VerdictNotPaidBack is a loss that further requests would make smaller.
	VerdictNotPaidBack Verdict = "notPaidBack"
	VerdictUnknown     Verdict = "unknown"
)

// add counts a task in.
func (n *Net) add(t Task) {
	defer n.settle()
	if budget.IsUnrecorded(t.Snapshot) {
		n.leaveOut("condensed requests went up whose sizes are not on record")
		return
	}
	spent, bill := t.Spent(), t.Meter().Bill
	tokens, dollars := t.Budget.Net(spent)
	n.InputTokens += tokens
	switch {
	case bill.Unpriced != "":
		n.leaveOut("the price of " + bill.Unpriced + " is not known")
	case dollars == nil:
		n.leaveOut("the price of the summaries is not known")
	default:
		n.known += *dollars
		// A condensation that no request has followed yet will count from the next.
		isSmaller := bill.Real.Tokens < bill.Alone.Tokens || t.Budget.Pace.Removed > bill.Last.Removed
		n.mayPayBack = n.mayPayBack || (isSmaller && bill.Alone.Compactions == 0)
	}
}

func (n *Net) leaveOut(reason string) {
	n.LeftOut++
	if !slices.Contains(n.Unknown, reason) {
		n.Unknown = append(n.Unknown, reason)
	}
}

// settle works out what is told from what has been counted.
func (n *Net) settle() {
	const (
		against = " against the agent's own compaction, summaries and cache rebuilds included, at list prices."
		// Sums that differ only by rounding are even.
		least = 1e-9
	)
	reasons := strings.Join(n.Unknown, ", and ")
	n.Dollars = new(n.known)
	switch {
	case n.known > least:
		n.Verdict, n.Text = VerdictSaving, "an estimated saving of "+Dollars(n.Dollars)+against
	case n.known < -least && n.mayPayBack:
		n.Verdict, n.Text = VerdictNotPaidBack, "not paid back yet. So far it is an estimated loss of "+Dollars(new(-n.known))+against
	case n.known < -least:
		n.Verdict, n.Text = VerdictLoss, "an estimated loss of "+Dollars(new(-n.known))+against
	case n.LeftOut > 0:
		n.Verdict, n.Dollars, n.Text = VerdictUnknown, nil, "unknown, as "+reasons+"."+n.tokensSentence()
		return
	default:
		n.Verdict, n.Dollars, n.Text = VerdictEven, new(0.0), "no difference from the agent alone so far."
	}
	if n.LeftOut > 0 {
		n.Text += fmt.Sprintf(" That leaves out %d of the tasks, as %s.", n.LeftOut, reasons)
	}
}

func (n *Net) tokensSentence() string {
	if n.InputTokens == 0 {
		return ""
	}
	direction := "fewer"
	if n.InputTokens < 0 {
		direction = "more"
	}
	return fmt.Sprintf(" An estimated %s %s input tokens were sent than with the agent's own compaction, summaries included.",
		Short(max(n.InputTokens, -n.InputTokens)), direction)
}
