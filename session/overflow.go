package session

import (
	"context"
	"errors"
	"fmt"

	"condenser/internal/llm"
	"condenser/session/store"
)

// maxRetries is how many overflows in a row get a smaller context.
const maxRetries = 3

// Overflow learns from a provider's refusal of the last context, and returns a smaller one. The history is as in PrepareParams.
func (m *Manager) Overflow(ctx context.Context, taskID string, history Resent, errorText string) (Context, error) {
	overflow, ok := llm.ParseOverflow(errorText)
	if !ok && llm.RejectsThinking(errorText) {
		return m.StripThinking(ctx, taskID, history)
	}
	if !ok {
		return Context{}, errors.New("that error is not a context overflow, so nothing was changed: report only errors that say the request was too long")
	}
	return with(m, taskID, func(t *task) (Context, error) {
		err := t.write(func(*store.Tx) error {
			if t.head.Retries >= maxRetries {
				return fmt.Errorf("the provider still refuses the request after %d smaller ones: set the model's real contextWindow, or lower its maxOutputTokens", maxRetries)
			}
			t.head.Retries++
			t.head.Overflows++
			t.learnFromOverflow(overflow)
			return nil
		})
		if err != nil {
			return Context{}, err
		}
		t.shareWindow()
		made, err := t.shed(overflow)
		if made == nil && err == nil {
			made, err = t.halve(ctx, overflow)
		}
		if err != nil {
			return Context{}, err
		}
		return t.prepare(ctx, history, 0, made)
	})
}

// GiveUpOverflow ends a run of refusals that no smaller request has mended, so that the client's next request may go on from there.
// If even a small one was refused with no limit stated, size was not the cause, and what was cut for it comes back.
func (m *Manager) GiveUpOverflow(taskID string, last llm.Overflow) error {
	_, err := with(m, taskID, func(t *task) (Status, error) {
		defer t.shareWindow()
		return t.commit(func(*store.Tx) error {
			t.head.Retries = 0
			if t.head.Counting.Guessed {
				t.head.Counting.windowFacts = windowFacts{}
			}
			isSmall := t.tokens()-t.policy().fixed <= leastGuess
			if isSmall && last.Limit == 0 && !last.Pictures {
				t.liftTo(t.beforeOverflows())
			}
			return nil
		})
	})
	return err
}

// beforeOverflows is the condensation that was in force before the present history was first refused.
func (t *task) beforeOverflows() int {
	number := t.head.Active
	for number != 0 && t.record(number).Trigger == TriggerOverflow && t.record(number).Tip == t.head.Tip {
		number = t.record(number).Previous
	}
	return number
}

// halve makes the history half as large: whatever window we believe in, the request was too large for the real one.
func (t *task) halve(ctx context.Context, overflow llm.Overflow) (*Condensation, error) {
	p := t.policy()
	if err := t.checkRoom(p); err != nil {
		return nil, err
	}
	if overflow.Pictures {
		return nil, errors.New("the pictures that the provider refuses are pinned or in the system prompt: unpin or remove some")
	}
	refused := min(t.tokens(), t.estimate(t.view.total))
	if overflow.Limit > p.fixed+leastWindow {
		refused = min(refused, overflow.Limit)
	}
	o := t.orderFor(TriggerOverflow)
	o.target = min(o.target, p.fixed+(refused-p.fixed)/2)
	o.ceiling = min(o.ceiling, p.fixed+(refused-p.fixed)*2/3)
	o.limit = o.ceiling
	if overflow.InTokens() && t.head.Retries == 1 {
		o.limit = min(p.expectedLimit, t.tokens()*9/10) // what has just arrived may still fit whole
	}
	made, err := t.fold(ctx, o)
	if errors.Is(err, errOvertaken) {
		err = t.refresh()
	}
	if err != nil {
		return nil, fmt.Errorf("the request could not be made smaller: %w", err)
	}
	return made, nil
}

func (t *task) learnFromOverflow(overflow llm.Overflow) {
	if !overflow.InTokens() {
		return
	}
	// The window comes first, as it bounds how much of the count may be put down to an unseen system prompt.
	t.learnWindowFromOverflow(overflow)
	c, first := &t.head.Counting, t.head.Retries == 1
	// The same size again is the same error reported twice, and says nothing of the present context.
	if overflow.Tokens > 0 && (overflow.Tokens != c.Refused || first) {
		counted := t.anchorFor(t.view, t.head.Tip)
		counted.Reported = overflow.Tokens
		t.learn(counted)
	}
	c.Refused = overflow.Tokens
	if overflow.Limit < leastWindow && first {
		t.guessWindow()
	}
}
