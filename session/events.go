package session

import (
	"fmt"
	"math"
	"strings"
)

// Event is something that a front end may show: Changed, Deleted, Warned, Condensing, Condensed or Failed.
type Event any

// Notice is the part of an event that is for the user.
type Notice struct {
	TaskID  string `json:"taskId"`
	Message string `json:"message"`
	// Notify is the notifyUser setting.
	Notify bool `json:"notify"`
	// Remote marks what another process did.
	Remote bool `json:"remote,omitempty"`
}

// Changed follows every change to a task.
type Changed struct{ Status }

// Deleted follows a task's deletion.
type Deleted struct {
	TaskID string `json:"taskId"`
}

// Warned comes once each time that the window fills to the warning level.
type Warned struct {
	Notice
	Tokens              int  `json:"tokens"`
	Window              int  `json:"window"`
	AutoCondenseContext bool `json:"autoCondenseContext"`
	// ByAgent marks the notice that the agent has compacted by itself.
	ByAgent bool `json:"byAgent,omitempty"`
}

// Condensing is always followed by Condensed or a final Failed.
type Condensing struct {
	Notice
	Trigger      Trigger `json:"trigger"`
	TokensBefore int     `json:"tokensBefore"`
	Target       int     `json:"target"`
}

// Condensed announces a condensation or truncation.
type Condensed struct {
	Condensation
	Message string `json:"message"`
	Notify  bool   `json:"notify"`
	Remote  bool   `json:"remote,omitempty"`
}

// Failed announces a failure. Unless it is Final, the builtin takes over.
type Failed struct {
	Notice
	Final     bool `json:"final"`
	Cancelled bool `json:"cancelled,omitempty"`
}

func (t *task) notice(format string, args ...any) Notice {
	return Notice{TaskID: t.id, Message: fmt.Sprintf(format, args...), Notify: t.m.Settings().NotifyUser}
}

func (t *task) warning(tokens int, remote bool) Warned {
	p := t.policy()
	var next string
	switch {
	case tokens >= p.condenseAt && p.auto && !t.head.Held:
		next = "It is due to be condensed."
	case tokens > p.limit:
		next = "It no longer fits, and will be made smaller for the next request."
	case !p.auto:
		state := "off"
		if p.settings.AutoCondenseContext {
			state = "paused"
		}
		next = "Automatic condensing is " + state + ", so the oldest messages will be left out when it no longer fits."
	case t.head.Held:
		next = "After the undo, it will be condensed only when it no longer fits."
	default:
		next = fmt.Sprintf("It will be condensed at %s.", Short(p.condenseAt))
	}
	notice := t.notice("The context is %d%% full (%s of %s tokens). %s", tokens*100/p.window, Short(tokens), Short(p.window), next)
	if p.windowGuessed && p.windowSource != WindowCatalogue {
		notice.Message += " That window is a guess, which nothing is cut to fit: set modelWindows if you know it."
	}
	notice.Remote = remote
	return Warned{Notice: notice, Tokens: tokens, Window: p.window, AutoCondenseContext: p.settings.AutoCondenseContext}
}

func (t *task) announcement(c Condensation, remote bool) Condensed {
	return Condensed{c, c.Sentence(), t.m.Settings().NotifyUser, remote}
}

// Sentence says what happened, for the user.
func (c Condensation) Sentence() string {
	sizes := Short(c.TokensBefore) + " → " + Short(c.TokensAfter)
	switch {
	case !c.Changed:
		return "Nothing was condensed: " + c.Reason + "."
	case c.Late:
		return fmt.Sprintf("The %s summary has arrived, and replaces the builtin's: %s tokens (cost %s).", c.Summarizer, sizes, Dollars(c.Cost.Dollars))
	case c.Attachments > 0:
		return fmt.Sprintf("The provider refused the request's pictures or bytes, so attachments were left out (%d, the oldest first): %s tokens. "+
			"The model does not see them; they stay in the history.", c.Attachments, sizes) + c.unseenWarning()
	case c.Method == MethodTruncation:
		return fmt.Sprintf("Context truncated to fit: %s tokens. The oldest messages were left out, not summarized; they stay in the history.", sizes) + c.unseenWarning()
	}
	sentence := fmt.Sprintf("Context condensed: %s tokens (%s summary, cost %s).", sizes, c.Summarizer, Dollars(c.Cost.Dollars))
	sentence += c.focusSentence()
	if c.Cause == CauseColdCache || c.Cause == CauseSaving {
		sentence += " It pays now, because " + c.Why + "."
	}
	if c.Reason != "" {
		sentence += " The builtin stood in: " + strings.TrimSuffix(c.Reason, ".") + "."
	}
	return sentence + c.unseenWarning()
}

func (c Condensation) unseenWarning() string {
	if c.Unseen == "" {
		return ""
	}
	return " What had just arrived (" + c.Unseen + ") did not fit the window, and was cut before the model saw it."
}

// Short writes a token count as people say it: 950, 7.5k, 160k, 1.2M.
func Short(tokens int) string {
	switch n := float64(tokens); {
	case n < 1000:
		return fmt.Sprint(tokens)
	case n < 10_000:
		return fmt.Sprintf("%gk", math.Round(n/100)/10)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", n/1000)
	default:
		return fmt.Sprintf("%gM", math.Round(n/100_000)/10)
	}
}

// Dollars writes a price. Unknown is not zero.
func Dollars(price *float64) string {
	switch {
	case price == nil:
		return "unknown"
	case *price > 0 && *price < 0.0001:
		return "under $0.0001"
	case *price > 0 && *price < 0.01:
		return fmt.Sprintf("$%.4f", *price)
	}
	return fmt.Sprintf("$%.2f", *price)
}
