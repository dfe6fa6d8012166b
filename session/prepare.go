package session

import (
	"context"
	"errors"
	"fmt"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session/store"
)

const (
	// maxRounds bounds a prepare that other callers keep overtaking.
	maxRounds = 8
	// maxRetries is how many overflows in a row get a smaller context.
	maxRetries = 3
	// leastWindow is the smallest limit in an error that is believed, and leastGuess the smallest that is guessed.
	leastWindow = 512
	leastGuess  = 4096
)

// Prepare returns what to send now, condensing or truncating first if that is due.
func (m *Manager) Prepare(ctx context.Context, taskID string) (Context, error) {
	return m.PrepareFor(ctx, taskID, 0)
}

// PrepareFor is Prepare for a caller that will add `pending` tokens of its own to the context.
func (m *Manager) PrepareFor(ctx context.Context, taskID string, pending int) (Context, error) {
	return reading(m, taskID, func(t *task) (Context, error) { return t.prepare(ctx, t.scale(max(pending, 0)), nil) })
}

func (t *task) prepare(ctx context.Context, pending int, made *Condensation) (Context, error) {
	t.pending = pending
	for range maxRounds {
		p := t.policy()
		tokens := t.tokens() + pending
		due := t.isDue(p, tokens)
		if tokens <= p.limit && !due || made != nil && t.tokens() <= p.limit {
			return t.serve(pending, made)
		}
		var condensation *Condensation
		err := t.checkRoom(p)
		if err == nil {
			o := t.orderFor(TriggerAuto)
			o.pending, o.ceiling = pending, max(o.target, o.ceiling-pending)
			condensation, err = t.fold(ctx, o)
			if errors.Is(err, condense.ErrPinsTooLarge) && tokens > p.limit {
				o.ceiling = p.limit
				condensation, err = t.fold(ctx, o)
			}
		}
		if stale := errors.Join(t.refresh(), ctx.Err()); stale != nil {
			return Context{}, stale
		}
		switch {
		case err == nil:
			made = condensation
		case errors.Is(err, errOvertaken):
		case t.tokens() <= p.limit:
			return t.serve(pending, made)
		default:
			dropped, dropErr := t.dropLearned()
			if !dropped || dropErr != nil {
				return Context{}, errors.Join(err, dropErr)
			}
		}
	}
	return Context{}, errors.New("the task keeps changing while it is condensed: try again")
}

// serve hands out the context as it stands, and notes which one it was.
func (t *task) serve(pending int, made *Condensation) (Context, error) {
	key := t.key()
	sent := Context{
		Messages: chat.Raws(t.format().KeepNewestMarks(t.view.messages, wire.MaxCacheMarks-t.head.Frame.Marks)),
		Tokens:   t.tokens(), Condensation: made, Untouched: t.head.Active == 0 && t.latePins == "",
		sent: anchor{Key: key, Tip: t.head.Tip, Local: t.view.total},
	}
	warn := !t.head.Warned && sent.Tokens+pending >= t.policy().warnAt && made == nil
	if t.head.Served == nil || *t.head.Served != key || warn {
		err := t.write(func(*store.Tx) error {
			t.head.Served, t.head.Warned = &key, t.head.Warned || warn
			return nil
		})
		if err != nil {
			return Context{}, err
		}
		if warn {
			t.m.listen(t.warning(sent.Tokens+pending, false))
		}
	}
	t.summarizeAhead(pending)
	return sent, nil
}

// Overflow learns from a provider's refusal of the last context, and returns a smaller one.
func (m *Manager) Overflow(ctx context.Context, taskID, errorText string) (Context, error) {
	overflow, ok := llm.ParseOverflow(errorText)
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
		p := t.policy()
		if err := t.checkRoom(p); err != nil {
			return Context{}, err
		}
		// Whatever window we believe in, this request was too large for the real one.
		refused := min(t.tokens(), t.estimate(t.view.total))
		if overflow.Limit > p.fixed+leastWindow {
			refused = min(refused, overflow.Limit)
		}
		o := t.orderFor(TriggerOverflow)
		o.target = min(o.target, p.fixed+(refused-p.fixed)/2)
		o.ceiling = min(o.ceiling, p.fixed+(refused-p.fixed)*2/3)
		made, err := t.fold(ctx, o)
		if errors.Is(err, errOvertaken) {
			err = t.refresh()
		}
		if err != nil {
			return Context{}, fmt.Errorf("the request could not be made smaller: %w", err)
		}
		return t.prepare(ctx, 0, made)
	})
}

func (t *task) learnFromOverflow(overflow llm.Overflow) {
	c := &t.head.Counting
	// The window comes first, as it bounds how much of the count may be put down to an unseen system prompt.
	if overflow.Limit >= leastWindow {
		c.Window, c.Guessed = overflow.Limit, false
	}
	// The same size again is the same error reported twice, and says nothing of the present context.
	if overflow.Tokens > 0 && (overflow.Tokens != c.Refused || t.head.Retries == 1) {
		t.learn(anchor{t.key(), t.head.Tip, t.view.total, overflow.Tokens})
	}
	c.Refused = overflow.Tokens
	p, guess := t.policy(), t.tokens()*9/10
	if overflow.Limit < leastWindow && !overflow.Bytes && t.head.Retries == 1 && guess >= p.fixed+leastGuess && guess < p.window {
		c.Window, c.Guessed = guess, true
	}
}
