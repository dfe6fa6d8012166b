package budget

import (
	"fmt"

	"condenser/internal/llm"
	"condenser/session/archive"
)

// MostRetries is how many overflows in a row get a smaller context.
const MostRetries = 3

// AfterOverflow takes in a provider's refusal of the context, beside our count of it. It fails once there have been too many.
func (f Facts) AfterOverflow(overflow llm.Overflow, counted archive.Anchor) (archive.Meter, error) {
	if f.Retries >= MostRetries {
		return f.Meter, fmt.Errorf("the provider still refuses the request after %d smaller ones: set the model's real contextWindow, or lower its maxOutputTokens", MostRetries)
	}
	f.Retries++
	f.Overflows++
	if !overflow.InTokens() {
		return f.Meter, nil
	}
	// The window comes first, as it bounds how much of the count may be put down to an unseen system prompt.
	if overflow.Limit >= leastWindow {
		inputFitted := overflow.Tokens > 0 && overflow.Tokens <= overflow.Limit
		f.learnWindow(func(facts *archive.WindowFacts) {
			facts.Window, facts.Guessed, facts.ReplyCounts = overflow.Limit, false, facts.ReplyCounts || (inputFitted && !overflow.RanOut)
		})
	}
	// The same size again is the same error reported twice, and says nothing of the present context.
	if overflow.Tokens > 0 && (overflow.Tokens != f.Counting.Refused || f.Retries == 1) {
		counted.Reported = overflow.Tokens
		f.learnRatio(counted)
	}
	f.Counting.Refused = overflow.Tokens
	if overflow.Limit < leastWindow && f.Retries == 1 {
		f.guessWindow()
	}
	return f.Meter, nil
}

// guessWindow sets the window just under a request that was refused with no figure, or at the limit that was expected.
func (f *Facts) guessWindow() {
	l, refused := f.levels(), f.Tokens()
	guess := refused * 9 / 10
	if refused > l.ExpectedLimit {
		guess = l.ExpectedLimit
	}
	if guess >= l.Fixed+leastGuess {
		f.learnWindow(func(facts *archive.WindowFacts) { facts.Window, facts.Guessed = guess, true })
	}
}

// OverflowGoal makes the history half as large: whatever window we believe in, the request was too large for the real one.
func (b *Budget) OverflowGoal(overflow llm.Overflow) Goal {
	refused := min(b.Tokens(), b.Estimate(b.Local.Total))
	if overflow.Limit > b.Fixed+leastWindow {
		refused = min(refused, overflow.Limit)
	}
	goal := b.Goal(0)
	goal.Target = min(goal.Target, b.Fixed+(refused-b.Fixed)/2)
	goal.Ceiling = min(goal.Ceiling, b.Fixed+(refused-b.Fixed)*2/3)
	goal.Limit = goal.Ceiling
	if overflow.InTokens() && b.Retries == 1 {
		goal.Limit = min(b.ExpectedLimit, b.Tokens()*9/10) // what has just arrived may still fit whole
	}
	return goal
}

// AfterGivingUp ends a run of refusals that no smaller request has mended.
// If even a small one was refused with no limit stated, size was not the cause.
func (f Facts) AfterGivingUp(last llm.Overflow) (meter archive.Meter, wasAboutSize bool) {
	f.Retries = 0
	if f.Counting.Guessed {
		f.Counting.WindowFacts = archive.WindowFacts{}
	}
	return f.Meter, f.Tokens()-f.levels().Fixed > leastGuess || last.Limit != 0 || last.Pictures
}
