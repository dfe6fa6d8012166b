package report

import (
	"fmt"
	"math"
	"strings"

	"condenser/session/archive"
	"condenser/session/budget"
)

// This file words what users are told.

var reasons = map[archive.Cause]string{
	archive.CauseThreshold:       "the context reached the threshold",
	archive.CauseThresholdTokens: "the context reached thresholdTokens",
	archive.CauseLimit:           "the request would not have fitted",
	archive.CauseAgent:           "the agent was about to compact by itself",
	archive.CauseColdCache:       "the prompt cache had expired",
	archive.CauseSaving:          "the next turns will save more than it costs",
	archive.CauseOverflow:        "the provider refused the request as too long",
	archive.CauseAttachments:     "the provider refused the request's pictures or bytes",
	archive.CauseManual:          "you asked for it",
	archive.CauseLateSummary:     "a model's summary came after the builtin had stood in",
	archive.CauseOutdated:        "the agent changed what the record was made from",
	archive.CauseWithdrawn:       "you dropped, erased or corrected something, or took a drop back",
	archive.CauseIdle:            "the prompt cache was about to expire",
	archive.CauseByAgent:         "the agent compacted by itself",
}

// Why words a cause, to follow "because".
func Why(cause archive.Cause) string { return reasons[cause] }

// Warning says that a context of that size has reached the warning level, and what comes next.
func Warning(b *budget.Budget, tokens int) string {
	var next string
	switch {
	case b.Hosting.IsHosted && (b.Hosting.AddsOnly || !b.Auto()), budget.LeavesFitToAgent(b.Settings, b.Launched):
		next = "The agent will compact it by itself."
	case b.Hosting.OnlyByHand:
		next = "The agent's auto-compact is off, so it is condensed only on /compact."
	case tokens >= b.CondenseAt && b.Auto() && !b.Held:
		next = "It is due to be condensed."
	case tokens > b.Limit:
		next = "It no longer fits, and will be made smaller for the next request."
	case !b.Auto():
		state := "off"
		if b.Settings.AutoCondenseContext {
			state = "paused"
		}
		next = "Automatic condensing is " + state + ", so the oldest messages will be left out when it no longer fits."
	case b.Held:
		next = "After the undo, it will be condensed only when it no longer fits."
	default:
		next = fmt.Sprintf("It will be condensed at %s.", Short(b.CondenseAt))
	}
	if b.Window.Guessed && b.Window.Source != budget.WindowCatalogue {
		next += " That window is a guess, which nothing is cut to fit: set modelWindows if you know it."
	}
	return fmt.Sprintf("The context is %d%% full (%s of %s tokens). %s", tokens*100/b.Window.Size, Short(tokens), Short(b.Window.Size), next)
}

// AgentCompacted says that the agent compacted by itself at a size, and what follows. advice is how to stop that.
func AgentCompacted(b *budget.Budget, tokens int, verdict budget.Verdict, advice string) string {
	text := fmt.Sprintf("The agent compacted its history by itself, at %s tokens. The earlier messages and the pins stay with the task.", Short(tokens))
	if !b.Settings.AutoCondenseContext {
		text += " With autoCondenseContext on, Condenser acts before it."
	} else if verdict.SetsLimit {
		text += fmt.Sprintf(" From now on Condenser acts first, at %s.", Short(b.CondenseAt))
	}
	if !verdict.AtKnownLimit {
		text += " To stop that, " + advice + "."
	}
	return text
}

// Sentence says what happened, for the user.
func (c Condensation) Sentence() string {
	sizes := Short(c.TokensBefore) + " → " + Short(c.TokensAfter)
	switch {
	case !c.Changed:
		return "Nothing was condensed: " + c.Reason + "."
	case c.Method == archive.MethodAgent:
		return fmt.Sprintf("The agent compacted the context by itself: %s tokens. The originals stay in the archive.", sizes)
	case c.Method == archive.MethodHandover:
		return fmt.Sprintf("The earlier task was handed over: its record takes %s tokens, and its originals can be recalled.", Short(c.TokensAfter-c.TokensBefore))
	case c.Cause == archive.CauseWithdrawn:
		return fmt.Sprintf("The condensed message was written again, because %s. The context has %s tokens.", c.Why, Short(c.TokensAfter))
	case c.Late:
		return fmt.Sprintf("The %s summary has arrived, and replaces the builtin's: %s tokens (cost %s).", c.Summarizer, sizes, Dollars(c.Cost.Dollars))
	case c.Attachments > 0:
		return fmt.Sprintf("The provider refused the request's pictures or bytes, so attachments were left out (%d, the oldest first): %s tokens. "+
			"The model does not see them; they stay in the history.", c.Attachments, sizes) + c.unseenWarning()
	case c.Method == archive.MethodTruncation:
		return fmt.Sprintf("Context truncated to fit: %s tokens. The oldest messages were left out, not summarized; they stay in the history.", sizes) + c.unseenWarning()
	}
	cost := Dollars(c.Cost.Dollars)
	if c.PaidFor != "" {
		cost += " for " + c.PaidFor
	}
	sentence := fmt.Sprintf("Context condensed: %s tokens (%s summary, cost %s).", sizes, c.Summarizer, cost)
	sentence += c.focusSentence()
	if c.Cause == archive.CauseColdCache || c.Cause == archive.CauseSaving || c.Cause == archive.CauseIdle {
		sentence += " It pays now, because " + c.Why + "."
	}
	if c.Reason != "" {
		sentence += " The builtin stood in: " + strings.TrimSuffix(c.Reason, ".") + "."
	}
	return sentence + c.unseenWarning()
}

// paidFor explains a cost on a condensation that is no model's. It bears that of every call since the one before.
func paidFor(made archive.Figures) string {
	calls := fmt.Sprintf("%d calls to a model", made.Cost.Count)
	if made.Cost.Count == 1 {
		calls = "1 call to a model"
	}
	switch {
	case made.Cost.Count == 0, made.Method == archive.MethodModel:
		return ""
	case made.Method == archive.MethodEdited:
		return calls + " before your edit"
	case made.Method == archive.MethodBuiltin:
		return calls + " before the builtin took over"
	}
	return calls + " on a summary that was not applied"
}

// focusSentence says how far a condensation followed its focus.
func (c Condensation) focusSentence() string {
	switch {
	case c.Focus == "":
		return ""
	case c.Method == archive.MethodModel:
		return fmt.Sprintf(" Its focus is “%s”.", c.Focus)
	}
	return fmt.Sprintf(" No model wrote this summary, so the focus “%s” only favours the facts that hold its words.", c.Focus)
}

func (c Condensation) unseenWarning() string {
	if c.Unseen == "" {
		return ""
	}
	return " What had just arrived (" + c.Unseen + ") did not fit the window, and was cut before the model saw it."
}

// Redaction follows a pin, after a space, unless that is kept word for word.
func Redaction(isRedacted bool) string {
	if isRedacted {
		return " (redacted: it is carried without what looks like a secret)"
	}
	return ""
}

// Short writes a token count as people say it: 950, 7.5k, 160k, 1.2M, 3.8B.
func Short(tokens int) string {
	switch n := float64(tokens); {
	case n < 1000:
		return fmt.Sprint(tokens)
	case n < 10_000:
		return fmt.Sprintf("%gk", math.Round(n/100)/10)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", n/1000)
	case n < 999_950_000:
		return fmt.Sprintf("%gM", math.Round(n/100_000)/10)
	default:
		return fmt.Sprintf("%gB", math.Round(n/1e8)/10)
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
