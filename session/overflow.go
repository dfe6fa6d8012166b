package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"condenser/internal/llm"
	"condenser/session/archive"
	"condenser/session/budget"
	"condenser/session/report"
)

// Overflow learns from a provider's refusal of the last context, and returns one that it should take.
func (m *Manager) Overflow(ctx context.Context, taskID, failure string) (Context, error) {
	if _, isOverflow := llm.ParseOverflow(failure); !isOverflow && !llm.RejectsThinking(failure) {
		return Context{}, errors.New("that error is not a context overflow, so nothing was changed: report only errors that say the request was too long")
	}
	return with(m, taskID, func(t *task) (Context, error) { return t.mend(ctx, preparation{}, failure) })
}

// mend takes a failure that is an overflow, or else a refusal of signed thinking.
func (t *task) mend(ctx context.Context, p preparation, failure string) (Context, error) {
	overflow, isOverflow := llm.ParseOverflow(failure)
	s, err := t.update(archive.MayHold, func(c *archive.Change) (err error) {
		if !isOverflow {
			return c.StripThinking()
		}
		*c.Meter(), err = t.budget(c.Now()).AfterOverflow(overflow, c.Now().Context().Count())
		t.shareWindow(c)
		return err
	})
	if err == nil && isOverflow {
		p.made, err = t.shrink(ctx, s, overflow)
	}
	if err != nil {
		return Context{}, err
	}
	return p.run(ctx, t)
}

// shrink leaves out attachments where those are the cause, and otherwise halves the history.
func (t *task) shrink(ctx context.Context, s *archive.Snapshot, overflow llm.Overflow) (*report.Condensation, error) {
	b := t.budget(s)
	if lighter, figures := budget.FewerAttachments(s, overflow); figures.Attachments > 0 {
		t.m.listen(Condensing{t.announcer.notice("Leaving out attachments that the provider has no room for…"), archive.TriggerOverflow, b.Tokens(), b.Tokens()})
		t.announcer.isCondensing = true
		a := &attempt{order: order{trigger: archive.TriggerOverflow}, task: t, began: time.Now(), isAnnounced: true}
		r, err := a.store(plan{layer: lighter, figures: figures, previous: s.ActiveNumber(), tip: s.Tip(), withdrawals: s.Withdrawals()})
		a.announceEnd(r, err)
		return r.made, err
	}
	if err := b.CheckRoom(); err != nil {
		return nil, err
	}
	if overflow.Pictures {
		return nil, errors.New("the pictures that the provider refuses are pinned or in the system prompt: unpin or remove some")
	}
	r, err := t.condense(ctx, s, order{Goal: b.OverflowGoal(overflow), trigger: archive.TriggerOverflow})
	if r.outcome == noGain {
		err = errors.New(r.reason)
	}
	if err != nil {
		return nil, fmt.Errorf("the request could not be made smaller: %w", err)
	}
	return r.made, nil
}

// giveUp ends a run of refusals that no smaller request has mended, so that the client's next request may go on from there.
// If size was not the cause, what was cut for it comes back.
func (m *Manager) giveUp(taskID string, last llm.Overflow) error {
	_, err := with(m, taskID, func(t *task) (report.Status, error) {
		return t.commit(archive.MayHold, func(c *archive.Change) error {
			meter, wasAboutSize := t.budget(c.Now()).AfterGivingUp(last)
			if *c.Meter() = meter; !wasAboutSize {
				c.UndoOverflows()
			}
			t.shareWindow(c)
			return nil
		})
	})
	return err
}
