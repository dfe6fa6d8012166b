package session

import (
	"context"
	"errors"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/store"
)

// maxRounds bounds a prepare that other callers keep overtaking.
const maxRounds = 8

// Prepare returns what to send now, condensing or truncating first if that is due.
func (m *Manager) Prepare(ctx context.Context, taskID string) (Context, error) {
	return m.PrepareTurn(ctx, PrepareParams{TaskID: taskID})
}

func (t *task) prepare(ctx context.Context, history Resent, pending int, made *Condensation) (Context, error) {
	t.pending = pending
	for round := range maxRounds {
		wasAway, err := t.returnTo(history)
		if err != nil {
			return Context{}, err
		}
		if carried, err := t.carryWords(); err != nil {
			return Context{}, err
		} else if carried {
			continue
		}
		p := t.policy()
		tokens := t.tokens() + pending
		due := t.isDue(p, tokens)
		if tokens <= p.limit && !due || made != nil && t.tokens() <= p.limit {
			return t.serve(pending, made)
		}
		var condensation *Condensation
		err = t.checkRoom(p)
		if err == nil {
			o := t.orderFor(TriggerAuto)
			o.pending, o.ceiling = pending, max(o.target, o.ceiling-pending)
			o.rivalled = wasAway && round > 0
			condensation, err = t.fold(ctx, o)
			if errors.Is(err, condense.ErrPinsTooLarge) && tokens > p.limit {
				o.ceiling = p.limit
				condensation, err = t.fold(ctx, o)
			}
		}
		if stale := errors.Join(t.refresh(), ctx.Err()); stale != nil {
			return Context{}, stale
		}
		if err != nil && !errors.Is(err, errOvertaken) {
			if _, err := t.returnTo(history); err != nil {
				return Context{}, err
			}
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
		Tokens:   t.tokens(), Condensation: made, Untouched: t.isUntouched(t.view),
		sent: t.anchorFor(t.view, t.head.Tip), view: t.view, position: t.position(),
	}
	warn := !t.head.Warned && sent.Tokens+pending >= t.policy().warnAt && made == nil
	if t.head.Served == nil || *t.head.Served != key || warn {
		err := t.write(func(*store.Tx) error {
			if t.head.Tip != sent.position.tip {
				return errUnchanged
			}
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
	t.noteRequest(made)
	t.summarizeAhead(pending)
	return sent, nil
}
